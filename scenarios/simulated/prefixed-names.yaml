title: Prefixes of tables and fields are seen through, and so is a noun that comes first
steps:
  - call: find_usages
    args: {name: TblZona, profile: simulated}
    expect:
      result: {total: 3}
      contains: [XyPasillo.ps_id_zona -> TblZona.zn_id, IdZonaActual, IdAntiguaZona]
      not_contains: LogiAviso
  - call: find_usages
    args: {name: XyPasillo}
    expect: {result: {total: 1}}
  - call: find_usages
    args: {name: LogiAviso}
    expect: {result: {total: 1}}
  - call: find_usages
    note: A complaint may be about either kind of order.
    args: {name: PedidoVenta}
    expect: {result: {total: 3}, contains: [IdCabecera, IdVentaPedido, IdPedidoDeVenta], not_contains: Queja}
  - call: find_usages
    args: {name: LineaPedidoVenta}
    expect: {contains: 'Bulto(IdPedidoDeVenta, NumeroLinea)'}
  - call: find_usages
    args: {name: MuelleCarga}
    expect: {result: {total: 1}}
