title: An ERP's file is compared with the stock as it was saved, and what cannot be known is asked for
note: tests/fixtures/extracts.py makes the files. A replay needs none of them, since the cassette has their content.
steps:
  - call: reconcile_file
    args:
      file: erp/stock.csv
      entity_type: Stock
      keys: {Material: ProductCode}
      values: {Cantidad: Quantity}
      filters: &five [{field: ProductCode, op: le, value: P-0005}]
      tolerance: 0.5
      limit: 2
    note: The file has a title, decimal commas, a code in lower case, an item on two rows and a total line.
    expect:
      result:
        counts: {differs: 2, file_only: 1, wms_only: 1, equal: 1, within_tolerance: 1}
        totals: {file: {Quantity: 11086.75}, wms: {Quantity: 5500}}
        items:
          - {change: differs, key: {ProductCode: P-0003}, file: {Quantity: 8238}, wms: {Quantity: 1373}, ratio: 6}
          - {change: wms_only, key: {ProductCode: P-0004}}
  - call: reconcile_file
    args:
      file: erp/stock.csv
      entity_type: Stock
      keys: {Material: ProductCode}
      values: {Cantidad: Quantity}
      filters: *five
      tolerance: 0.5
      offset: 2
    expect:
      result:
        items:
          - {change: differs, key: {ProductCode: P-0002}, difference: {Quantity: 12.5}}
          - {change: file_only, key: {ProductCode: P-9999}, file: {Quantity: -12}}
  - call: reconcile_file
    args:
      file: erp/ambiguous.txt
      entity_type: Stock
      keys: {Material: ProductCode}
      values: {Cantidad: Quantity}
      filters: *five
    note: 1,031 could be either number.
    expect: {error: invalid_argument, contains: decimal}
  - call: reconcile_file
    args:
      file: erp/ambiguous.txt
      entity_type: Stock
      keys: {Material: ProductCode}
      values: {Cantidad: Quantity}
      filters: *five
      decimal: "."
      profile: demo
    expect:
      result: {counts: {equal: 1, differs: 0}}
  - call: reconcile_file
    args:
      file: erp/count.xlsx
      entity_type: Stock
      keys: {Item: ProductCode}
      values: {Counted: Quantity}
      filters: *five
      sheet: August
    note: The workbook has rounded a long code, which is named and never matched.
    expect:
      result: {counts: {equal: 1, differs: 1, file_only: 0, not_compared: 1}}
      contains: has rounded
  - call: reconcile_file
    args: {file: erp/stok.csv, entity_type: Stock, keys: {Material: ProductCode}, values: {Cantidad: Quantity}}
    expect: {error: unknown_file, contains: erp/stock.csv}
