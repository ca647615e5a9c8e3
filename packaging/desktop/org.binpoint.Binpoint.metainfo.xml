<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.binpoint.Binpoint</id>
  <name>Binpoint</name>
  <summary>Turn a neural network into fixed-point C for a microcontroller</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-only</project_license>
  <description>
    <p>
      Binpoint opens an ONNX, Keras or TFLite model, picks power-of-two Q formats, shows which layer loses accuracy and
      how to mend it, and exports a C header that computes exactly what it simulated.
    </p>
  </description>
  <launchable type="desktop-id">org.binpoint.Binpoint.desktop</launchable>
  <provides>
    <binary>binpoint</binary>
    <binary>binpoint-cli</binary>
    <mediatype>application/x-binpoint-project</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
</component>
