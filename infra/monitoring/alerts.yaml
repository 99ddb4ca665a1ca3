# Prometheus alert rules for the metrics that come by OTLP or from /metrics. They match the alarms of the stacks.
groups:
  - name: outrigger
    rules:
      # A function that has stopped sends nothing, so this looks back a day for its last success.
      - alert: OutriggerNoScan
        expr: time() - max by (cluster) (max_over_time(cluster_autoscaler_last_activity{activity="main"}[1d])) > 900
          and on (cluster) max by (cluster) (present_over_time(outrigger_scan_succeeded[1d]))
        labels: {severity: critical}
        annotations:
          summary: No scan has succeeded for 15 minutes. Run doctor.
      # The rule above needs one success to count from.
      - alert: OutriggerScansFail
        expr: max by (cluster) (outrigger_scan_succeeded) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Every scan has failed for 15 minutes. Run doctor.
      - alert: OutriggerSilent
        expr: absent_over_time(outrigger_scan_succeeded[15m])
        labels: {severity: critical}
        annotations:
          summary: No metrics have arrived from any cluster for 15 minutes.
      - alert: OutriggerPodsPending
        expr: max by (cluster) (outrigger_longest_pending_seconds) > 900
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Pods have been pending for over 15 minutes. Run plan for the reasons.
      - alert: OutriggerFailingGroups
        expr: max by (cluster) (outrigger_failing_groups) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: A node group keeps failing. Run plan for the cloud's message.
      - alert: OutriggerBadConfiguration
        expr: max by (cluster) (outrigger_bad_configuration) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The configuration is invalid or cannot be read. Run doctor.
      - alert: OutriggerHalted
        expr: max by (cluster) (outrigger_halted) > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: Scaling is paused, halted or has no group. The log says which.
