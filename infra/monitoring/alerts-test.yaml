# Run with: promtool test rules alerts-test.yaml
rule_files: [alerts.yaml]
tests:
  - name: one cluster stops reporting, and another is paused
    interval: 1m
    input_series:
      - {series: 'cluster_autoscaler_last_activity{cluster="gone", activity="main"}', values: 0+60x10}
      - {series: 'outrigger_scan_succeeded{cluster="gone"}', values: 1+0x10}
      - {series: 'cluster_autoscaler_last_activity{cluster="paused", activity="main"}', values: 0+60x40}
      - {series: 'outrigger_scan_succeeded{cluster="paused"}', values: 1+0x40}
      - {series: 'outrigger_halted{cluster="paused"}', values: 0+0x10 1+0x29}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"}) or vector(0)
        eval_time: 14m
        exp_samples: [{labels: "{}", value: 0}]
      - expr: count by (alertname, cluster) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="OutriggerNoScan", cluster="gone"}', value: 1}
          - {labels: '{alertname="OutriggerHalted", cluster="paused"}', value: 1}
