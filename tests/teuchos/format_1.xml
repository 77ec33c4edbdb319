<!-- As release 0.1 reads it. Every later release must too, so this file is never edited. -->
<ParameterList name="Inlay">
  <Parameter name="Format Version" type="int" value="1"/>
  <Parameter name="Pin" type="string" value="gemm.f64.baseline, reduce"/>
  <Parameter name="Exclude" type="string" value="gemm.f32.direct"/>
  <Parameter name="Tile Rows" type="int" value="64"/>
  <Parameter name="Tile Columns" type="int" value="32"/>
  <Parameter name="Split" type="int" value="2"/>
  <Parameter name="Plain FP32" type="bool" value="true"/>
  <Parameter name="Workspace Cap MiB" type="double" value="4096"/>
  <Parameter name="Log" type="bool" value="true"/>
  <Parameter name="Report" type="bool" value="true"/>
  <ParameterList name="Tunings">
    <ParameterList name="Product 1">
      <Parameter name="Type" type="string" value="c64"/>
      <Parameter name="Rows" type="int" value="5"/>
      <Parameter name="Columns" type="int" value="6"/>
      <Parameter name="Depth" type="long long" value="3000000000"/>
      <Parameter name="Layouts" type="string" value="RLL"/>
      <Parameter name="Component" type="string" value="gemm.c64.direct"/>
      <Parameter name="Tile Rows" type="int" value="8"/>
      <Parameter name="Tile Columns" type="int" value="16"/>
      <Parameter name="Split" type="int" value="4"/>
    </ParameterList>
  </ParameterList>
</ParameterList>
