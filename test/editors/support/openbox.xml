<openbox_config xmlns="http://openbox.org/3.4/rc">
  <applications>
    <application type="normal"><fullscreen>yes</fullscreen><focus>yes</focus></application>
  </applications>
</openbox_config>
