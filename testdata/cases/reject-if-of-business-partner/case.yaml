about: Each reject_if rule of business-partner rejects what its mapping cannot carry, and the controls explain every reject.
systems:
  ecc: {generate: 1}
steps:
  - insert: ecc KNA1
    values:
      - {KUNNR: ONEWAY, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LIFNR: NAMED}
      - {KUNNR: NOWHERE, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LIFNR: MISSING}
      - {KUNNR: NAMES, LAND1: DE, ADRNR: 0000000001, LIFNR: NAMES, NAME1: One}
      - {KUNNR: PLACES, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LIFNR: PLACES}
      - {KUNNR: TAXES, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LIFNR: TAXES, STCEG: DE1}
      - {KUNNR: BANKS, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LIFNR: BANKS}
      - {KUNNR: ALONE, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LIFNR: DELETED}
      - {KUNNR: PERSON, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, STKZN: X}
      - {KUNNR: ONETIME, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, XCPDK: X}
      - {KUNNR: GROUP, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, VBUND: 001000}
      - {KUNNR: NOPAY, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, SPERZ: X}
      - {KUNNR: SUPPORT, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, CASSD: X}
      - {KUNNR: PAYER, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, KNRZA: ALONE}
      - {KUNNR: NAMELESS, LAND1: DE, ADRNR: 0000000001}
      - {KUNNR: HOMELESS, NAME1: Firm, LAND1: DE}
      - {KUNNR: BRANCH, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {KUNNR: PAYER2, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {KUNNR: DUNNED, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {KUNNR: SUPPORT2, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {KUNNR: ABROAD, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
  - insert: ecc LFA1
    values:
      - {LIFNR: NAMED, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {LIFNR: NAMES, LAND1: DE, ADRNR: 0000000001, KUNNR: NAMES, NAME1: Another}
      - {LIFNR: PLACES, NAME1: Firm, LAND1: DE, ADRNR: 0000000002, KUNNR: PLACES}
      - {LIFNR: TAXES, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, KUNNR: TAXES, STCEG: DE2}
      - {LIFNR: BANKS, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, KUNNR: BANKS}
      - {LIFNR: DELETED, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, KUNNR: ALONE, LOEVM: X}
      - {LIFNR: PAYEE, NAME1: Firm, LAND1: DE, ADRNR: 0000000001, LNRZA: NAMED}
      - {LIFNR: BRANCH, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {LIFNR: PAYEE2, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {LIFNR: WITHHELD, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
      - {LIFNR: DUNNED, NAME1: Firm, LAND1: DE, ADRNR: 0000000001}
  - insert: ecc KNBK
    values:
      - {KUNNR: BANKS, BANKS: DE, BANKL: 99000001, BANKN: 1, KOINH: One}
  - insert: ecc LFBK
    values:
      - {LIFNR: BANKS, BANKS: DE, BANKL: 99000001, BANKN: 1, KOINH: Another}
  - insert: ecc KNB1
    values:
      - {KUNNR: BRANCH, BUKRS: 1000, KNRZE: ALONE}
      - {KUNNR: PAYER2, BUKRS: 1000, KNRZB: ALONE}
      - {KUNNR: DUNNED, BUKRS: 1000}
  - insert: ecc KNB5
    values:
      - {KUNNR: DUNNED, BUKRS: 1000, MAHNA: 0001, KNRMA: ALONE}
  - insert: ecc KNVV
    values:
      - {KUNNR: SUPPORT2, VKORG: 1000, VTWEG: 10, SPART: 00, CASSD: X}
  - insert: ecc KNVI
    values:
      - {KUNNR: ABROAD, ALAND: FR, TATYP: MWST, TAXKD: 1}
  - insert: ecc LFB1
    values:
      - {LIFNR: BRANCH, BUKRS: 1000, LNRZE: NAMED}
      - {LIFNR: PAYEE2, BUKRS: 1000, LNRZB: NAMED}
      - {LIFNR: WITHHELD, BUKRS: 1000, QSSKZ: 01}
      - {LIFNR: DUNNED, BUKRS: 1000}
  - insert: ecc LFB5
    values:
      - {LIFNR: DUNNED, BUKRS: 1000, MAHNA: 0001, LFRMA: NAMED}
  # The two generated partners pass, and so does ALONE, whose supplier is flagged for deletion.
  - run: examples/business-partner.yaml
    dry_run: true
    expect:
      counts: {selected: 28, rejected: 25, pending: 3}
      preview:
        warnings: none
        rejects:
          includes:
            - {code: reject_if, field: LINKED_TO, examples: [{key: CNOWHERE}, {key: CONEWAY}]}
            - {code: reject_if, field: LINKED_FROM, examples: [{key: SNAMED}]}
            - {code: reject_if, field: NAMES, examples: [{key: CNAMES}]}
            - {code: reject_if, field: ADDRESSES, examples: [{key: CPLACES}]}
            - {code: reject_if, field: NAME_ORG1, examples: [{key: CNAMELESS}]}
            - {code: reject_if, field: COUNTRY, examples: [{key: CHOMELESS}]}
            - {code: reject_if, field: STKZN, examples: [{key: CPERSON}]}
            - {code: reject_if, field: XCPDK, examples: [{key: CONETIME}]}
            - {code: reject_if, field: VBUND, examples: [{key: CGROUP}]}
            - {code: reject_if, field: banks.VERSIONS, examples: [{key: CBANKS}]}
            - {code: reject_if, field: tax-numbers.TAXNUM, examples: [{key: CTAXES}]}
            - {code: reject_if, field: customer.SPERZ, examples: [{key: CNOPAY}]}
            - {code: reject_if, field: customer.CASSD, examples: [{key: CSUPPORT}]}
            - {code: reject_if, field: customer.KNRZA, examples: [{key: CPAYER}]}
            - {code: reject_if, field: customer-companies.KNRZE, examples: [{key: CBRANCH}]}
            - {code: reject_if, field: customer-companies.KNRZB, examples: [{key: CPAYER2}]}
            - {code: reject_if, field: customer-dunning.KNRMA, examples: [{key: CDUNNED}]}
            - {code: reject_if, field: supplier-dunning.LFRMA, examples: [{key: SDUNNED}]}
            - {code: reject_if, field: sales-areas.CASSD, examples: [{key: CSUPPORT2}]}
            - {code: reject_if, field: tax-classes.ALAND, examples: [{key: CABROAD}]}
            - {code: reject_if, field: supplier.LNRZA, examples: [{key: SPAYEE}]}
            - {code: reject_if, field: supplier-companies.LNRZE, examples: [{key: SBRANCH}]}
            - {code: reject_if, field: supplier-companies.LNRZB, examples: [{key: SPAYEE2}]}
            - {code: reject_if, field: supplier-companies.QSSKZ, examples: [{key: SWITHHELD}]}
