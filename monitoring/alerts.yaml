# The box's own alarms already have hold times, so they pass straight through.
# The other rules cover what a box cannot report itself, or warn before it would.
groups:
  - name: feedscope
    rules:
      - alert: FeedscopeDown
        expr: up{job=~"feedscope.*"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Check its power, its network and the scrape token."

      - alert: FeedscopeAlarm  # keeps the alarm's own severity: critical, major or minor
        expr: feedscope_alarm_active unless feedscope_alarm_muted == 1
        annotations:
          summary: "{{ $labels.instance }} {{ or $labels.channel \"box\" }}: {{ $labels.kind }}"

      - alert: FeedscopeNotAnalysing  # without the no-signal alarm that would explain it
        expr: >
          feedscope_channel_live == 0
          unless on (job, instance, channel) feedscope_alarm_active{kind="no_signal"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.channel }} is not being analysed. Read the box's log."

      - alert: FeedscopeRestarting
        expr: increase(feedscope_process_restarts_total[15m]) > 3
        labels: {severity: major}
        annotations:
          summary: "{{ $labels.instance }} keeps restarting {{ $labels.process }}. Read the box's log."

      - alert: FeedscopeLate
        expr: feedscope_latency_seconds > 0.2
        for: 5m
        labels: {severity: minor}
        annotations:
          summary: "{{ $labels.instance }} {{ $labels.channel }} lags its feed. Run fewer channels or analyses."

      - alert: FeedscopeReceiverDown
        expr: feedscope_receiver_up == 0
        for: 5m
        labels: {severity: major}
        annotations:
          summary: "{{ $labels.instance }} cannot reach {{ $labels.receiver }}. Its events wait on disk."

      - alert: FeedscopeWarm  # the box's own alarm comes at 90
        expr: max by (job, instance) (feedscope_temperature_celsius) > 82
        for: 10m
        labels: {severity: minor}
        annotations:
          summary: "{{ $labels.instance }} runs hot. Check the fan and the rack."

      - alert: FeedscopeDiskFilling
        expr: feedscope_disk_free_bytes / feedscope_disk_size_bytes < 0.1
        for: 30m
        labels: {severity: minor}
        annotations:
          summary: "{{ $labels.instance }} has less than a tenth of its disk free. Lower retention.days."
