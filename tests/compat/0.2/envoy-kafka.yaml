# Written by `keyroute export envoy --protocol kafka`, for Envoy 1.33 or later. Run it with `envoy -c FILE`
# beside the broker, whose advertised.listeners must give this listener's address: clients go round it otherwise.
admin:
  address:
    socket_address: {address: 127.0.0.1, port_value: 0}
stats_config:
  stats_tags:
    - tag_name: outcome
      regex: '^wasmcustom\.keyroute\.kafka\.records(\.outcome\.(\w+))'
    - tag_name: client
      regex: '^wasmcustom\.keyroute\.kafka\.records\.outcome\.\w+(\.client\.(.+?))\.topic\.'
    - tag_name: topic
      regex: '^wasmcustom\.keyroute\.kafka\.records\.outcome\.\w+\.client\..+?(\.topic\.(.+))$'
    - tag_name: reason
      regex: '^wasmcustom\.keyroute\.kafka\.unread(\.reason\.(\w+))$'
static_resources:
  listeners:
    - name: keyroute
      address:
        socket_address: {address: "127.0.0.1", port_value: 0}
      filter_chains:
        - filters:
            - name: keyroute
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.wasm.v3.Wasm
                config:
                  name: keyroute-kafka
                  # If the filter fails, new connections get a new instance of it.
                  failure_policy: FAIL_RELOAD
                  vm_config:
                    # Filters with one vm_id share what they learn of topics, so each Kafka cluster needs its own.
                    vm_id: keyroute-kafka
                    runtime: envoy.wasm.runtime.v8
                    code:
                      local: {filename: "/stored/filter.wasm"}
                  configuration:
                    "@type": type.googleapis.com/google.protobuf.StringValue
                    value: |
                      {
                        "version": 1,
                        "routing": {
                          "version": 1,
                          "defaults": {
                            "partitions": 6
                          },
                          "namespaces": [
                            {
                              "name": "shop/prod",
                              "id": 5,
                              "autoScale": {
                                "rebucketCooldownSeconds": 30
                              },
                              "topics": [
                                {
                                  "name": "orders",
                                  "id": 1
                                },
                                {
                                  "name": "customers",
                                  "id": 2
                                },
                                {
                                  "name": "clicks",
                                  "id": 3,
                                  "segments": 2,
                                  "autoScale": {
                                    "splitVsRebucketMinMsgRateInThreshold": 500
                                  }
                                }
                              ]
                            }
                          ],
                          "kafkaFilter": {
                            "exemptClients": [
                              "sarama-*"
                            ],
                            "resizeGraceSeconds": 60,
                            "topics": {
                              "orders": {
                                "mode": "audit"
                              },
                              "tenant-events": {
                                "mode": "enforce",
                                "hashedPart": {
                                  "rule": "before-separator",
                                  "separator": ":"
                                }
                              },
                              "*-changelog": {
                                "mode": "exempt"
                              }
                            }
                          }
                        },
                        "segments": {
                          "shop/prod/clicks": [
                            {
                              "id": 2,
                              "start": 0,
                              "end": 32767
                            },
                            {
                              "id": 1,
                              "start": 32768,
                              "end": 65535
                            }
                          ]
                        }
                      }
            - name: envoy.filters.network.tcp_proxy
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.tcp_proxy.v3.TcpProxy
                stat_prefix: kafka
                cluster: broker
                # The broker closes idle connections itself.
                idle_timeout: 0s
  clusters:
    - name: "broker"
      type: STATIC
      load_assignment:
        cluster_name: "broker"
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: {address: "127.0.0.1", port_value: 19092}
      # Envoy's default of 1,024 connections is few for a broker.
      circuit_breakers:
        thresholds: [{max_connections: 1000000, max_pending_requests: 1000000}]
