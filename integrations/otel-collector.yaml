# Ships the Heeler log with the OpenTelemetry Collector, in its contrib distribution.
# NOT RUN: unlike rsyslog.conf, this file has not been tried against a Collector.
extensions:
  file_storage:
    directory: /var/lib/otelcol-contrib

receivers:
  filelog/heeler:
    # The pattern takes in the rotated file, so that a rotation loses no line.
    include:
      - /home/*/.local/state/heeler/*/log*.jsonl
      - /Users/*/Library/Application Support/heeler/*/log*.jsonl
    start_at: beginning
    storage: file_storage
    # The fields become attributes. The body stays the line as it was written, so its hash can be checked.
    operators:
      - type: json_parser
        timestamp:
          parse_from: attributes.time
          layout_type: gotime
          layout: "2006-01-02T15:04:05.999Z07:00"

exporters:
  otlphttp:
    endpoint: https://otel.example.com:4318

service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [filelog/heeler]
      exporters: [otlphttp]
