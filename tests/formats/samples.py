"""A small file of each format, about the ports of an invented country."""

JSON_STAT = {
    "version": "2.0",
    "class": "dataset",
    "label": "Port traffic",
    "source": "Harbour Office",
    "id": ["port", "what", "month"],
    "size": [2, 1, 2],
    "role": {"time": ["month"], "metric": ["what"]},
    "dimension": {
        "port": {
            "category": {
                "index": {"AV": 1, "T": 0},
                "label": {"AV": "Avel", "T": "Total"},
                "note": {"AV": ["Closed in May"]},
            }
        },
        "what": {
            "category": {"label": {"C": "Cargo"}, "unit": {"C": {"label": "thousand tonnes"}}}
        },
        "month": {"category": {"index": ["2011M11", "2011M12"]}},
    },
    "value": [10.5, 11, 1.234, None],
    "status": {"1": "p", "3": ".."},
}

SDMX_JSON = {
    "data": {
        "structures": [
            {
                "name": "Port traffic",
                "dimensions": {
                    "dataSet": [{"id": "FREQ", "keyPosition": 0, "values": [{"id": "M"}]}],
                    "series": [
                        {
                            "id": "PORT",
                            "keyPosition": 1,
                            "values": [{"id": "AV", "name": "Avel"}, {"id": "QU", "name": "Quay"}],
                        }
                    ],
                    "observation": [
                        {"id": "TIME_PERIOD", "keyPosition": 2, "values": [{"value": "2011-12"}]}
                    ],
                },
                "attributes": {
                    "dimensionGroup": [{"id": "UNIT", "values": [{"id": "T", "name": "Tonnes"}]}],
                    "series": [{"id": "UNIT_MULT", "default": "3", "values": [{"id": "6"}]}],
                    "observation": [
                        {"id": "OBS_STATUS", "values": [{"id": "A"}, {"id": "E", "name": "Guess"}]}
                    ],
                },
                "annotations": [{"text": "Storm"}],
            }
        ],
        "dataSets": [
            {
                "dimensionGroupAttributes": {":1:": [0]},
                "series": {
                    "0": {"attributes": [0], "observations": {"0": [1.5, 0]}},
                    "1": {"observations": {"0": ["2.5", 1, 0]}},
                },
            }
        ],
    }
}

SDMX = 'xmlns:m="http://www.sdmx.org/resources/sdmxml/schemas/v2_1/message" xmlns:g="urn:g"'

SDMX_SPECIFIC = f"""<m:StructureSpecificData {SDMX}>
<m:Header><m:Structure structureID="S"><g:Structure>urn:x.DataStructure=HO:PORTS(1.0)</g:Structure>
</m:Structure></m:Header>
<m:DataSet g:structureRef="S">
<Series FREQ="M" PORT="AV"><Obs TIME_PERIOD="2011-11" OBS_VALUE="1.234" OBS_STATUS="A"/>
<Obs TIME_PERIOD="2011-12" OBS_VALUE="NaN"><Comp id="OBS_STATUS"><Value>M</Value></Comp>
</Obs></Series>
<Series FREQ="M" PORT="QU"><Obs TIME_PERIOD="2011-M12" OBS_VALUE="2E3"/></Series>
<Group PORT="AV" UNIT_MEASURE="TONNE" UNIT_MULT="3"/>
</m:DataSet></m:StructureSpecificData>"""

SDMX_STRUCTURE = f"""<m:Structure {SDMX}><m:Structures>
<g:Dataflow id="FLOW" agencyID="HO" version="1.0"><g:Name>Traffic</g:Name>
<g:Structure><Ref id="PORTS" agencyID="HO" version="1.0"/></g:Structure></g:Dataflow>
<g:Codelist id="CL_PORT" agencyID="HO" version="1.0"><g:Name>Ports</g:Name>
<g:Code id="T"><g:Name xml:lang="fr">Tous</g:Name><g:Name xml:lang="en">All</g:Name></g:Code>
<g:Code id="AV"><g:Name>Avel</g:Name><g:Parent><Ref id="T"/></g:Parent></g:Code></g:Codelist>
<g:ConceptScheme id="CS"><g:Concept id="HARBOUR"><g:Name>Port of call</g:Name><g:CoreRepresentation>
<g:Enumeration>urn:x.Codelist=HO:CL_PORT(1.0)</g:Enumeration></g:CoreRepresentation></g:Concept>
</g:ConceptScheme>
<g:DataStructure id="PORTS" agencyID="HO" version="1.0"><g:Dimension id="PORT">
<g:ConceptIdentity>urn:x.Concept=HO:CS(1.0).HARBOUR</g:ConceptIdentity></g:Dimension>
</g:DataStructure></m:Structures></m:Structure>"""

SDMX_CSV = (
    "STRUCTURE[|];STRUCTURE_ID;ACTION;PORT: Port;TIME_PERIOD: Time;OBS_VALUE: Value;"
    "OBS_STATUS: Status\n"
    "dataflow;HO:FLOW(1.0): Traffic;I;AV: Avel;2011-12;1,234;P: Early\n"
    "dataflow;HO:FLOW(1.0): Traffic;D;QU: Quay;2011-12;7;\n"
)

EUROSTAT = "unit,geo\\time\t2012M01 \t2011M12 \nTHS_T,AV\t1.234 bp\t: \nTHS_T,QU\t: c\t-7 \n"

PX = """CHARSET="ANSI";
CODEPAGE="windows-1250";
LANGUAGE="cs";
LANGUAGES="cs","en";
TITLE="Přístavy; "
"doprava";
TITLE[en]="Ports";
UNITS="thousand tonnes";
STUB="port";
STUB[en]="harbour";
HEADING="čas";
VALUES("port")="Děčín","Quay, Old";
VALUES[en]("harbour")="A","B";
VALUES("čas")="20111","20112";
TIMEVAL("čas")=TLIST(Q1),"20111","20112";
CODES("port")="DE","QU";
DATASYMBOL2="Not collected";
CELLNOTE("Quay, Old","*")="Rebuilt";
DATA=
1.234 ".."
-3 "-";
"""

TURTLE = """@prefix qb: <http://purl.org/linked-data/cube#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix at: <http://purl.org/linked-data/sdmx/2009/attribute#> .
@prefix : <http://example.org/> .
:set rdfs:label "Trafic"@fr, "Traffic"@en ; at:unitMeasure :tonne .
:dsd qb:component [ qb:dimension :port ], [ qb:dimension :year ], [ qb:measure :cargo ] .
:AV rdfs:label "Avel" .
:slice :port :AV ; qb:observation :o1, :o2 .
:o1 a qb:Observation ; qb:dataSet :set ; :year 2011 ; :cargo 1.234 .
:o2 a qb:Observation ; qb:dataSet :set ; :year 2012 ; :cargo 2 ; at:obsStatus :obsStatus-P .
"""

RECORDS = {
    "title": "Port traffic",
    "series": [
        {"data": [{"year": 2011, "tonnes": 1.234}, {"year": 2012, "tonnes": ".."}], "port": "Avel"},
        {"port": "Quay", "data": [{"year": 2011, "tonnes": 3e-7}]},
    ],
}

XML = """<?xml version="1.0"?>
<traffic xmlns="urn:ports" country="Ambre"><title>Port traffic</title>
<port code="AV"><call year="2011"><tonnes>1.5</tonnes></call>
<call year="2012"><tonnes>2.5</tonnes></call><name>Avel</name></port>
<port code="QU"><name>Quay</name><call year="2011"><tonnes>3.5</tonnes></call></port>
</traffic>"""
