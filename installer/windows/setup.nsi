; The installer, for one user and without administrator rights. package.py gives the names in capitals.

Target amd64-unicode
!if ${QUICK} = 1
  SetCompressor zlib
!else
  SetCompressor /SOLID lzma
  SetCompressorDictSize 32
!endif
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
OutFile "${OUTPUT}"
Name "$(Product)"
BrandingText "$(Product) ${VERSION}"

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh

!define APPS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Settlement"
!define EXTENSION_KEY "Software\Classes\.pitproj"
!define FILE_TYPE "Settlement.Project"
!define FILE_TYPE_KEY "Software\Classes\${FILE_TYPE}"
!define PROGRAM "$INSTDIR\settlement-gui.exe"
; The folder is on the PATH, where a plain `uninstall` would be a trap.
!define UNINSTALLER "uninstall-settlement.exe"

InstallDir "$LOCALAPPDATA\Programs\Settlement"
InstallDirRegKey HKCU "${APPS_KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${NSISDIR}/Contrib/Graphics/Wizard/nsis3-metro.bmp"
!define MUI_LANGDLL_ALLLANGUAGES
!define MUI_LANGDLL_WINDOWTITLE "Settlement / 基坑沉降监测"
!define MUI_LANGDLL_INFO "Choose a language. / 请选择语言。"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "$(ProjectsStay)"

!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese
!insertmacro MUI_RESERVEFILE_LANGDLL

!macro Text name english chinese
  LangString ${name} ${LANG_ENGLISH} "${english}"
  LangString ${name} ${LANG_SIMPCHINESE} "${chinese}"
!macroend

!insertmacro Text Product "Settlement" "基坑沉降监测"
!insertmacro Text ProjectFile "Settlement project" "基坑沉降监测项目"
!insertmacro Text ProjectsStay "Settlement will be removed. Your projects and preferences are kept." \
  "即将卸载基坑沉降监测。您的项目文件和个人设置会保留。"
!insertmacro Text OldWindows "Settlement needs Windows 10 version 1809 or later." \
  "基坑沉降监测需要 Windows 10 1809 或更高版本。"
!insertmacro Text StillRunning "Settlement is running. Close it, then retry." "基坑沉降监测正在运行。请关闭后重试。"
!insertmacro Text LongFolder "The path of this folder is too long. Choose a shorter one." \
  "此文件夹的路径过长，请选择较短的路径。"
!insertmacro Text ClosedFolder "This folder cannot be written to. Choose another." "无法写入此文件夹，请另选一个。"
!insertmacro Text OldVersionStays "The installed version could not be removed." "无法卸载已安装的版本。"
!insertmacro Text PathUnchanged "The PATH could not be changed." "无法修改 PATH 环境变量。"

!macro Fail message
  MessageBox MB_ICONSTOP "${message}" /SD IDOK
  SetErrorLevel 2
  Abort
!macroend

; Windows does not let a loaded DLL be opened for writing.
!macro WaitUntilClosed folder
  ${DoWhile} ${FileExists} "${folder}\runtime\${PYTHON_DLL}"
    ClearErrors
    FileOpen $0 "${folder}\runtime\${PYTHON_DLL}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${ElseIf} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillRunning)" /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Abort
    ${EndIf}
  ${Loop}
!macroend

!macro EditPath action
  nsExec::ExecToLog '"$INSTDIR\runtime\python.exe" -I -B "$INSTDIR\runtime\user_path.py" ${action} "$INSTDIR"'
  Pop $0
  ${If} $0 != 0
    MessageBox MB_ICONEXCLAMATION "$(PathUnchanged)" /SD IDOK
  ${EndIf}
  SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=2000
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

; Only the older version's own uninstaller knows which files it brought. `_?=` makes it run in place.
!macro RemoveOlder folder
  ${If} ${FileExists} "${folder}\${UNINSTALLER}"
    !insertmacro WaitUntilClosed "${folder}"
    ClearErrors
    ExecWait '"${folder}\${UNINSTALLER}" /S _?=${folder}' $0
    ${If} ${Errors}
    ${OrIf} $0 != 0
      !insertmacro Fail "$(OldVersionStays)"
    ${EndIf}
    Delete "${folder}\${UNINSTALLER}"
    RMDir "${folder}"
  ${EndIf}
!macroend

Function .onInit
  ${IfNot} ${AtLeastBuild} 17763 ; the oldest that Qt supports
    !insertmacro Fail "$(OldWindows)"
  ${EndIf}
  !insertmacro MUI_LANGDLL_DISPLAY
FunctionEnd

; Runs before the older version is removed, so that a bad choice of folder costs nothing.
Function CheckFolder
  StrLen $0 $INSTDIR
  IntOp $0 $0 + ${LONGEST_PATH}
  ${If} $0 > 258 ; MAX_PATH, less a backslash and the closing null
    !insertmacro Fail "$(LongFolder)"
  ${EndIf}
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Fail "$(ClosedFolder)"
  ${EndIf}
  Delete $0
FunctionEnd

Section
  Call CheckFolder
  ReadRegStr $1 HKCU "${APPS_KEY}" InstallLocation
  ${If} $1 != ""
    !insertmacro RemoveOlder $1
  ${EndIf}
  !insertmacro RemoveOlder $INSTDIR

  ; The uninstaller comes first, so that an install cut short by a flat battery can still be removed.
  SetOutPath $INSTDIR
  WriteUninstaller "$INSTDIR\${UNINSTALLER}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayName "$(Product)"
  WriteRegStr HKCU "${APPS_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${APPS_KEY}" DisplayIcon "${PROGRAM}"
  WriteRegStr HKCU "${APPS_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${APPS_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
  WriteRegStr HKCU "${APPS_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
  WriteRegStr HKCU "${APPS_KEY}" InstallerLanguage $LANGUAGE
  WriteRegDWORD HKCU "${APPS_KEY}" EstimatedSize ${SIZE_KB}
  WriteRegDWORD HKCU "${APPS_KEY}" NoModify 1
  WriteRegDWORD HKCU "${APPS_KEY}" NoRepair 1

  File /r "${FOLDER}/*"

  SetOutPath $DOCUMENTS ; becomes the shortcut's working folder
  CreateShortcut "$SMPROGRAMS\$(Product).lnk" "${PROGRAM}"
  WriteRegStr HKCU "${APPS_KEY}" Shortcut "$SMPROGRAMS\$(Product).lnk"
  WriteRegStr HKCU "${EXTENSION_KEY}" "" "${FILE_TYPE}"
  WriteRegStr HKCU "${FILE_TYPE_KEY}" "" "$(ProjectFile)"
  WriteRegStr HKCU "${FILE_TYPE_KEY}\DefaultIcon" "" "${PROGRAM},0"
  WriteRegStr HKCU "${FILE_TYPE_KEY}\shell\open\command" "" '"${PROGRAM}" "%1"'
  !insertmacro AnnounceFileTypes
  !insertmacro EditPath add
SectionEnd

Function un.onInit
  ReadRegStr $0 HKCU "${APPS_KEY}" InstallerLanguage
  ${If} $0 != ""
    StrCpy $LANGUAGE $0
  ${EndIf}
FunctionEnd

Section Uninstall
  !insertmacro WaitUntilClosed $INSTDIR
  !insertmacro EditPath remove
  !include "${REMOVALS}"
  Delete "$INSTDIR\${UNINSTALLER}"
  RMDir $INSTDIR

  ReadRegStr $0 HKCU "${APPS_KEY}" Shortcut
  ${If} $0 != ""
    Delete $0
  ${EndIf}
  ReadRegStr $0 HKCU "${EXTENSION_KEY}" ""
  ${If} $0 == "${FILE_TYPE}"
    DeleteRegValue HKCU "${EXTENSION_KEY}" ""
    DeleteRegKey /ifempty HKCU "${EXTENSION_KEY}"
  ${EndIf}
  DeleteRegKey HKCU "${FILE_TYPE_KEY}"
  DeleteRegKey HKCU "${APPS_KEY}"
  !insertmacro AnnounceFileTypes
SectionEnd
