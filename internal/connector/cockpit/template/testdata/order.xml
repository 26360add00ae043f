<?xml version="1.0"?>
<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet" xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">
<Styles><Style ss:ID="FIELDHEADERMAND"/></Styles>
<Worksheet ss:Name="Einführung"><Table ss:ExpandedRowCount="1">
<Row><Cell><Data ss:Type="String">Erst <LS>lesen</>, dann füllen & prüfen</Data></Cell></Row>
</Table></Worksheet>
<Worksheet ss:Name="Feldliste"><Table>
<Row><Cell ss:Index="2" ss:StyleID="FIELDHEADERMAND"><Data ss:Type="String">Positionen (obligatorisch)</Data></Cell></Row>
<Row><Cell ss:Index="4"><Data ss:Type="String">Auftrag <ZK></Data></Cell><Cell ss:Index="9"><Data ss:Type="String">S_ITEM</Data></Cell></Row>
</Table></Worksheet>
<Worksheet ss:Name="Kopf">
<Table ss:ExpandedColumnCount="999"
  ss:ExpandedRowCount="9">
<Column ss:Width="120" />
<Row><Cell><Data ss:Type="String">Aufträge</Data></Cell></Row>
<Row ss:Height="12" />
<Row ss:Index="4" ss:Hidden="1"><Cell><Data ss:Type="String">S_HEAD</Data></Cell><Cell /></Row>
<Row ss:Hidden="1">
<Cell ss:Index="001"><Data ss:Type="String">ORDER</Data></Cell>
<Cell ss:Index="003"><Data ss:Type="String">NOTE</Data></Cell>
<Cell><Data ss:Type="String">DAY</Data></Cell>
<Cell><Data ss:Type="String">HOUR</Data></Cell>
<Cell><Data ss:Type="String">AMOUNT</Data></Cell>
<Cell><Data ss:Type="String">BRANCHES</Data></Cell>
</Row>
<Row ss:Hidden="1">
<Cell ss:MergeAcross="1"><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell>
<Cell><Data ss:Type="String">ETE;0;0;g;0;0</Data></Cell>
<Cell><Data ss:Type="String">EDA;8;0;D;8;0</Data></Cell>
<Cell><Data ss:Type="String">ETI;6;0;T;6;0</Data></Cell>
<Cell><Data ss:Type="String">ENU;23;4;P;23;4</Data></Cell>
<Cell><Data ss:Type="String">ENU;3;0;b;3;0</Data></Cell>
</Row>
<Row><Cell><Data ss:Type="String">Schlüssel</Data></Cell></Row>
<Row>
<Cell><Data ss:Type="String">Auftrag*&#10;&#10;Siehe <DS:GLOS.1>Glossar</> & Hilfe, wenn a < b</Data></Cell>
<Cell ss:Index="3"><Data ss:Type="String">Notiz&#10;Beliebig*</Data></Cell>
<Cell><ss:Data ss:Type="String" xmlns="http://www.w3.org/TR/REC-html40"><B>Datum</B>*&#10;Typ: Datum</ss:Data></Cell>
</Row>
<Row><Cell ss:StyleID="s62"/></Row>
</Table>
<WorksheetOptions xmlns="urn:schemas-microsoft-com:office:excel"/>
</Worksheet>
<Worksheet ss:Name="Positionen"><Table>
<Row ss:Index="4"><Cell><Data ss:Type="String">S_ITEM</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">ORDER</Data></Cell><Cell><Data ss:Type="String">ITEM</Data></Cell><Cell><Data ss:Type="String">TEXT</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">ETE;80;0;C;80;0</Data></Cell><Cell><Data ss:Type="String">ENU;6;0;N;6;0</Data></Cell><Cell><Data ss:Type="String">ETE;40;0;C;40;0</Data></Cell></Row>
<Row><Cell ss:MergeAcross="001"><Data ss:Type="String">Schlüssel</Data></Cell></Row>
<Row><Cell><Data ss:Type="String">Auftrag*</Data></Cell></Row>
</Table></Worksheet>
</Workbook>
