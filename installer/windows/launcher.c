/* Runs `python -m MODULE` inside this process, so that the taskbar shows and pins Settlement, not Python. */

#include <stdio.h>
#include <wchar.h>
#include <windows.h>

typedef int (*PythonMain)(int, wchar_t **);

int _dowildcard = -1; /* Windows' shells leave *.xlsx for the program to expand. */

static PythonMain load_python(void) {
    static wchar_t path[32768 + 64];
    GetModuleFileNameW(NULL, path, 32768);
    wcscpy(wcsrchr(path, L'\\'), L"\\runtime");
    AddDllDirectory(path);
    wcscat(path, L"\\" PYTHON_DLL);
    HMODULE python = LoadLibraryExW(path, NULL, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return python ? (PythonMain)GetProcAddress(python, "Py_Main") : NULL;
}

static int report_missing_python(void) {
    if (GetFileType(GetStdHandle(STD_ERROR_HANDLE)) != FILE_TYPE_UNKNOWN)
        fputs("Settlement cannot load its runtime folder. Extract the whole zip, or install again.\n", stderr);
    else
        MessageBoxW(NULL,
                    L"Settlement cannot load its runtime folder. Extract the whole zip, or install again.\n\n"
                    L"无法加载 runtime 文件夹。请完整解压压缩包，或重新安装。",
                    L"Settlement", MB_ICONERROR);
    return 1;
}

int wmain(int count, wchar_t **given) {
    PythonMain python_main = load_python();
    if (!python_main)
        return report_missing_python();
    /* -B writes no bytecode, which the uninstaller would not know to remove.
       -Xutf8 lets Chinese be printed to a file or a pipe on an English Windows. */
    wchar_t *start[] = {given[0], L"-I", L"-B", L"-Xutf8", L"-m", MODULE};
    int start_count = ARRAYSIZE(start);
    wchar_t *words[start_count + count];
    memcpy(words, start, sizeof start);
    memcpy(words + start_count, given + 1, count * sizeof *given); /* with the closing NULL */
    return python_main(start_count + count - 1, words);
}
