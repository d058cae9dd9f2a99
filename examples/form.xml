<?xml version="1.0" encoding="UTF-8"?>
<ODM xmlns="http://www.cdisc.org/ns/odm/v1.3" ODMVersion="1.3.2" FileType="Snapshot" FileOID="KIDNEY" CreationDateTime="2026-01-01T00:00:00">
  <Study OID="S.KIDNEY">
    <GlobalVariables>
      <StudyName>An invented kidney trial</StudyName>
      <StudyDescription>An example for rysann. No such trial exists.</StudyDescription>
      <ProtocolName>KIDNEY</ProtocolName>
    </GlobalVariables>
    <MetaDataVersion OID="V.1" Name="Version 1">
      <FormDef OID="F.ELIGIBILITY" Name="Eligibility" Repeating="No">
        <ItemGroupRef ItemGroupOID="G.INCLUSION" Mandatory="Yes"/>
        <ItemGroupRef ItemGroupOID="G.EXCLUSION" Mandatory="Yes"/>
      </FormDef>
      <ItemGroupDef OID="G.INCLUSION" Name="Inclusion criteria" Repeating="No">
        <ItemRef ItemOID="KIDNEY_1" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_2" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_3" Mandatory="Yes"/>
      </ItemGroupDef>
      <ItemGroupDef OID="G.EXCLUSION" Name="Exclusion criteria" Repeating="No">
        <ItemRef ItemOID="KIDNEY_4" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_5" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_6" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_7" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_8" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_9" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_10" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_11" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_12" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_13" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_14" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_15" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_16" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_17" Mandatory="Yes"/>
        <ItemRef ItemOID="KIDNEY_18" Mandatory="Yes"/>
      </ItemGroupDef>
      <ItemDef OID="KIDNEY_1" Name="KIDNEY_1" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Chronic kidney disease for at least three months</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_2" Name="KIDNEY_2" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Persistent albuminuria</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_3" Name="KIDNEY_3" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Type 2 diabetes is allowed</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_4" Name="KIDNEY_4" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Acute kidney injury in the past 90 days</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_5" Name="KIDNEY_5" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Nephrotic syndrome</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_6" Name="KIDNEY_6" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Bilateral renal artery stenosis</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_7" Name="KIDNEY_7" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Serum potassium above 5.0 mmol/L</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_8" Name="KIDNEY_8" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Uncontrolled high blood pressure</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_9" Name="KIDNEY_9" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Symptomatic orthostatic hypotension</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_10" Name="KIDNEY_10" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Heart attack within the last year</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_11" Name="KIDNEY_11" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Severe hepatic or respiratory failure</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_12" Name="KIDNEY_12" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Secondary hyperparathyroidism</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_13" Name="KIDNEY_13" DataType="boolean">
        <Question><TranslatedText xml:lang="en">No history of angioedema</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_14" Name="KIDNEY_14" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Haemoglobin below 10 g/dL</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_15" Name="KIDNEY_15" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Active malignancy</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_16" Name="KIDNEY_16" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Recurrent kidney stones</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_17" Name="KIDNEY_17" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Unexplained macroscopic haematuria</TranslatedText></Question>
      </ItemDef>
      <ItemDef OID="KIDNEY_18" Name="KIDNEY_18" DataType="boolean">
        <Question><TranslatedText xml:lang="en">Chronic diarrhoea</TranslatedText></Question>
      </ItemDef>
    </MetaDataVersion>
  </Study>
</ODM>
