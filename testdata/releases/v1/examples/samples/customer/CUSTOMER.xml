<?xml version="1.0"?>
<?mso-application progid="Excel.Sheet"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
 <Styles>
  <Style ss:ID="LABEL"><Font ss:Bold="1"/></Style>
  <Style ss:ID="FIELDHEADER"><Interior ss:Color="#DDEBF7" ss:Pattern="Solid"/></Style>
  <Style ss:ID="FIELDHEADERMAND"><Interior ss:Color="#FCE4D6" ss:Pattern="Solid"/></Style>
  <Style ss:ID="DATE"><NumberFormat ss:Format="Short Date"/></Style>
 </Styles>
 <Worksheet ss:Name="Introduction">
  <Table>
   <Row><Cell ss:StyleID="LABEL"><Data ss:Type="String">Practice template: customers</Data></Cell></Row>
   <Row><Cell><Data ss:Type="String">This file was written for sapmigrate and is not from SAP. The Migration Cockpit will not take it.</Data></Cell></Row>
   <Row><Cell><Data ss:Type="String">Replace it with the template that you download from your migration project.</Data></Cell></Row>
  </Table>
 </Worksheet>
 <Worksheet ss:Name="Field List">
  <Table>
   <Row><Cell><Data ss:Type="String">Only the key of each sheet is listed here. Its fields are in rows 5 to 8 of the sheet.</Data></Cell></Row>
   <Row><Cell ss:Index="2" ss:MergeAcross="8" ss:StyleID="FIELDHEADERMAND"><Data ss:Type="String">General Data (mandatory)</Data></Cell></Row>
   <Row><Cell ss:Index="9"><Data ss:Type="String">S_CUST_GEN</Data></Cell><Cell><Data ss:Type="String">KUNNR</Data></Cell></Row>
   <Row><Cell ss:Index="2" ss:MergeAcross="8" ss:StyleID="FIELDHEADER"><Data ss:Type="String">Company Data</Data></Cell></Row>
   <Row><Cell ss:Index="9"><Data ss:Type="String">S_CUST_COMPANY</Data></Cell><Cell><Data ss:Type="String">KUNNR BUKRS</Data></Cell></Row>
   <Row><Cell ss:Index="2" ss:MergeAcross="8" ss:StyleID="FIELDHEADER"><Data ss:Type="String">Sales Data</Data></Cell></Row>
   <Row><Cell ss:Index="9"><Data ss:Type="String">S_CUST_SALES_DATA</Data></Cell><Cell><Data ss:Type="String">KUNNR VKORG VTWEG SPART</Data></Cell></Row>
  </Table>
 </Worksheet>
 <Worksheet ss:Name="General Data">
  <Table ss:ExpandedColumnCount="13" ss:ExpandedRowCount="8" ss:DefaultColumnWidth="120">
   <Row><Cell ss:StyleID="LABEL"><Data ss:Type="String">Practice template: General Data</Data></Cell></Row>
   <Row><Cell><Data ss:Type="String">Not from SAP</Data></Cell></Row>
   <Row/>
   <Row ss:Hidden="1"><Cell><Data ss:Type="String">S_CUST_GEN</Data></Cell></Row>
   <Row ss:Hidden="1">
    <Cell><Data ss:Type="String">KUNNR</Data></Cell>
    <Cell><Data ss:Type="String">BU_GROUP</Data></Cell>
    <Cell><Data ss:Type="String">KTOKD</Data></Cell>
    <Cell><Data ss:Type="String">NAMORG1</Data></Cell>
    <Cell><Data ss:Type="String">NAMORG2</Data></Cell>
    <Cell><Data ss:Type="String">SORTL</Data></Cell>
    <Cell><Data ss:Type="String">STREET</Data></Cell>
    <Cell><Data ss:Type="String">POST_CODE1</Data></Cell>
    <Cell><Data ss:Type="String">CITY1</Data></Cell>
    <Cell><Data ss:Type="String">COUNTRY</Data></Cell>
    <Cell><Data ss:Type="String">REGION</Data></Cell>
    <Cell><Data ss:Type="String">LANGU_CORR</Data></Cell>
    <Cell><Data ss:Type="String">TELNR_LONG</Data></Cell>
   </Row>
   <Row ss:Hidden="1">
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;40;0;C;40;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;40;0;C;40;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;20;0;C;20;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;60;0;C;60;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;10;0;C;10;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;40;0;C;40;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;30;0;C;30;0</Data></Cell>
   </Row>
   <Row><Cell><Data ss:Type="String">Key</Data></Cell><Cell ss:MergeAcross="11"><Data ss:Type="String">Data</Data></Cell></Row>
   <Row ss:StyleID="LABEL">
    <Cell><Data ss:Type="String">Customer*</Data></Cell>
    <Cell><Data ss:Type="String">Grouping*</Data></Cell>
    <Cell><Data ss:Type="String">Account group*</Data></Cell>
    <Cell><Data ss:Type="String">Name*</Data></Cell>
    <Cell><Data ss:Type="String">Name 2</Data></Cell>
    <Cell><Data ss:Type="String">Search term</Data></Cell>
    <Cell><Data ss:Type="String">Street</Data></Cell>
    <Cell><Data ss:Type="String">Postal code</Data></Cell>
    <Cell><Data ss:Type="String">City</Data></Cell>
    <Cell><Data ss:Type="String">Country*</Data></Cell>
    <Cell><Data ss:Type="String">Region</Data></Cell>
    <Cell><Data ss:Type="String">Language</Data></Cell>
    <Cell><Data ss:Type="String">Telephone</Data></Cell>
   </Row>
  </Table>
 </Worksheet>
 <Worksheet ss:Name="Company Data">
  <Table ss:ExpandedColumnCount="8" ss:ExpandedRowCount="8" ss:DefaultColumnWidth="120">
   <Column ss:Index="8" ss:StyleID="DATE"/>
   <Row><Cell ss:StyleID="LABEL"><Data ss:Type="String">Practice template: Company Data</Data></Cell></Row>
   <Row><Cell><Data ss:Type="String">Not from SAP</Data></Cell></Row>
   <Row/>
   <Row ss:Hidden="1"><Cell><Data ss:Type="String">S_CUST_COMPANY</Data></Cell></Row>
   <Row ss:Hidden="1">
    <Cell><Data ss:Type="String">KUNNR</Data></Cell>
    <Cell><Data ss:Type="String">BUKRS</Data></Cell>
    <Cell><Data ss:Type="String">AKONT</Data></Cell>
    <Cell><Data ss:Type="String">ZTERM</Data></Cell>
    <Cell><Data ss:Type="String">ZUAWA</Data></Cell>
    <Cell><Data ss:Type="String">ALTKN</Data></Cell>
    <Cell><Data ss:Type="String">VLIBB</Data></Cell>
    <Cell><Data ss:Type="String">VERDT</Data></Cell>
   </Row>
   <Row ss:Hidden="1">
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;10;0;C;10;0</Data></Cell>
    <Cell><Data ss:Type="String">ENU;23;4;P;23;4</Data></Cell>
    <Cell><Data ss:Type="String">EDA;8;0;D;8;0</Data></Cell>
   </Row>
   <Row><Cell ss:MergeAcross="1"><Data ss:Type="String">Key</Data></Cell><Cell ss:MergeAcross="5"><Data ss:Type="String">Data</Data></Cell></Row>
   <Row ss:StyleID="LABEL">
    <Cell><Data ss:Type="String">Customer*</Data></Cell>
    <Cell><Data ss:Type="String">Company code*</Data></Cell>
    <Cell><Data ss:Type="String">Reconciliation account*</Data></Cell>
    <Cell><Data ss:Type="String">Payment terms</Data></Cell>
    <Cell><Data ss:Type="String">Sort key</Data></Cell>
    <Cell><Data ss:Type="String">Previous number</Data></Cell>
    <Cell><Data ss:Type="String">Amount insured</Data></Cell>
    <Cell><Data ss:Type="String">Insured until</Data></Cell>
   </Row>
  </Table>
 </Worksheet>
 <Worksheet ss:Name="Sales Data">
  <Table ss:ExpandedColumnCount="12" ss:ExpandedRowCount="8" ss:DefaultColumnWidth="120">
   <Row><Cell ss:StyleID="LABEL"><Data ss:Type="String">Practice template: Sales Data</Data></Cell></Row>
   <Row><Cell><Data ss:Type="String">Not from SAP</Data></Cell></Row>
   <Row/>
   <Row ss:Hidden="1"><Cell><Data ss:Type="String">S_CUST_SALES_DATA</Data></Cell></Row>
   <Row ss:Hidden="1">
    <Cell><Data ss:Type="String">KUNNR</Data></Cell>
    <Cell><Data ss:Type="String">VKORG</Data></Cell>
    <Cell><Data ss:Type="String">VTWEG</Data></Cell>
    <Cell><Data ss:Type="String">SPART</Data></Cell>
    <Cell><Data ss:Type="String">KDGRP</Data></Cell>
    <Cell><Data ss:Type="String">AWAHR</Data></Cell>
    <Cell><Data ss:Type="String">WAERS</Data></Cell>
    <Cell><Data ss:Type="String">KALKS</Data></Cell>
    <Cell><Data ss:Type="String">VSBED</Data></Cell>
    <Cell><Data ss:Type="String">INCO1</Data></Cell>
    <Cell><Data ss:Type="String">INCO2</Data></Cell>
    <Cell><Data ss:Type="String">ZTERM</Data></Cell>
   </Row>
   <Row ss:Hidden="1">
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ENU;3;0;N;3;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;28;0;C;28;0</Data></Cell>
    <Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
   </Row>
   <Row><Cell ss:MergeAcross="3"><Data ss:Type="String">Key</Data></Cell><Cell ss:MergeAcross="7"><Data ss:Type="String">Data</Data></Cell></Row>
   <Row ss:StyleID="LABEL">
    <Cell><Data ss:Type="String">Customer*</Data></Cell>
    <Cell><Data ss:Type="String">Sales organisation*</Data></Cell>
    <Cell><Data ss:Type="String">Distribution channel*</Data></Cell>
    <Cell><Data ss:Type="String">Division*</Data></Cell>
    <Cell><Data ss:Type="String">Customer group</Data></Cell>
    <Cell><Data ss:Type="String">Order probability</Data></Cell>
    <Cell><Data ss:Type="String">Currency*</Data></Cell>
    <Cell><Data ss:Type="String">Pricing procedure</Data></Cell>
    <Cell><Data ss:Type="String">Shipping conditions</Data></Cell>
    <Cell><Data ss:Type="String">Incoterms</Data></Cell>
    <Cell><Data ss:Type="String">Incoterms location</Data></Cell>
    <Cell><Data ss:Type="String">Payment terms</Data></Cell>
   </Row>
  </Table>
 </Worksheet>
</Workbook>
