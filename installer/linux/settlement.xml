<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-settlement-project">
    <comment>Settlement project</comment>
    <comment xml:lang="zh_CN">基坑沉降监测项目</comment>
    <sub-class-of type="application/vnd.sqlite3"/>
    <icon name="settlement"/>
    <glob pattern="*.pitproj"/>
  </mime-type>
</mime-info>
