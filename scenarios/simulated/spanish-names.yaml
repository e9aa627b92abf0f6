title: Links are found through prefixes, abbreviations and the Spanish order of words
steps:
  - call: trace_code
    args: {code: PALET-5, profile: simulated}
    expect:
      result: {total: 9}
      contains:
        - pal_id_tipo_palet
        - pal_codigo_ubicacion_actual
        - fk_palet
        - PaletSscc
        - paletid
        - CodigoUbicacionDeOrigen
        - codigopedido
  - call: trace_code
    args: {code: UBI-2, entity_type: AcmeUbicacion, depth: 1}
    expect: {result: {total: 4}, contains: [UbicacionCodigoDestino, its COD_UBI]}
  - call: trace_code
    args: {code: FRIO-1, entity_type: AcmeZonaFria, depth: 1}
    expect: {result: {items: [{entity: AcmeSonda}], total: 2}}
