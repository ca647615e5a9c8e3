<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-binpoint-project">
    <comment>Binpoint project</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.binpoint.Binpoint"/>
    <glob pattern="*.binpoint"/>
  </mime-type>
</mime-info>
