# For `promtool test rules`. Box a is well, or has troubles that must stay quiet; box b has every trouble.
rule_files: [../../monitoring/alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="feedscope", instance="a"}', values: 1x40}
      - {series: 'up{job="feedscope", instance="b"}', values: 0x40}
      - {series: 'up{job="printer", instance="a"}', values: 0x40}
      - {series: 'feedscope_alarm_active{instance="a", channel="x", kind="no_signal"}', values: 1x40}
      - {series: 'feedscope_alarm_muted{instance="a", channel="x", kind="no_signal"}', values: 1x40}
      - {series: 'feedscope_alarm_active{instance="b", kind="disk", severity="major"}', values: 1x40}
      - {series: 'feedscope_alarm_muted{instance="b", kind="disk", severity="major"}', values: 0x40}
      - {series: 'feedscope_channel_live{instance="a", channel="x"}', values: 0x40}
      - {series: 'feedscope_channel_live{instance="b", channel="x"}', values: 0x40}
      - {series: 'feedscope_process_restarts_total{instance="a"}', values: 9x30 10x10}
      - {series: 'feedscope_process_restarts_total{instance="b"}', values: 0+1x40}
      - {series: 'feedscope_latency_seconds{instance="a"}', values: 0.01x33 0.9x7}
      - {series: 'feedscope_latency_seconds{instance="b"}', values: 0.5x40}
      - {series: 'feedscope_receiver_up{instance="a"}', values: 1x33 0x7}
      - {series: 'feedscope_receiver_up{instance="b"}', values: 0x40}
      - {series: 'feedscope_temperature_celsius{instance="a", zone="cpu"}', values: 70x40}
      - {series: 'feedscope_temperature_celsius{instance="b", zone="cpu"}', values: 85x40}
      - {series: 'feedscope_temperature_celsius{instance="b", zone="gpu"}', values: 86x40}
      - {series: 'feedscope_disk_free_bytes{instance="a"}', values: 50x40}
      - {series: 'feedscope_disk_size_bytes{instance="a"}', values: 100x40}
      - {series: 'feedscope_disk_free_bytes{instance="b"}', values: 5x40}
      - {series: 'feedscope_disk_size_bytes{instance="b"}', values: 100x40}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="FeedscopeDown", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeAlarm", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeNotAnalysing", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeRestarting", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeLate", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeReceiverDown", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeWarm", instance="b"}', value: 1}
          - {labels: '{alertname="FeedscopeDiskFilling", instance="b"}', value: 1}
    alert_rule_test:
      - alertname: FeedscopeAlarm
        eval_time: 1m
        exp_alerts:
          - exp_labels: {instance: b, kind: disk, severity: major}
            exp_annotations: {summary: "b box: disk"}
