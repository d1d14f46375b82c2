# A complete Alertmanager configuration, which turns one fault into one notification.
# Say where notifications go in the two receivers. docs/alerts.md describes the rest.
receivers:
  # Wakes somebody. Add pagerduty_configs, opsgenie_configs, webhook_configs or the like.
  - name: pager
  # Can wait for working hours. Add email_configs, slack_configs or the like.
  - name: tickets
  # Leave this one empty.
  - name: nobody

route:
  receiver: tickets
  # A fault that strikes many hosts of a subnet at once is one notification.
  group_by: [alertname, subnet]
  # Some effects fire at once, and their cause only after minutes. This lets the cause mute them.
  group_wait: 5m
  group_interval: 10m
  repeat_interval: 24h
  routes:
    # The first inhibit rule mutes these, but they can outlast the switch's alert by a few minutes.
    - matchers: [cause = switch_down]
      receiver: nobody
    - matchers: [severity = info]
      receiver: nobody
    - matchers: [page = true]
      receiver: pager
      # The subject tells one dead switch from the next.
      group_by: [alertname, subnet, subject]
      group_wait: 30s
      group_interval: 5m
      repeat_interval: 4h
      routes:
        # A rogue subnet manager raises both at once.
        - matchers: [alertname =~ "RdmaMultipleMasters|RdmaUnexpectedSubnetManager"]
          group_by: [subnet]

# In each rule the source is a cause and the targets are its effects. An alert that pages is muted
# only by another that pages.
inhibit_rules:
  # The hosts that are cabled to a dead switch. The alert rules give them this label.
  - source_matchers: [alertname = RdmaSwitchUnreachable]
    target_matchers: [cause = switch_down]

  # A dead switch also breaks connections, and crowds the links that are left.
  - source_matchers: [alertname = RdmaSwitchUnreachable]
    target_matchers:
      - alertname =~ "Rdma(RetriesExhausted|SmCensusIncomplete|(Port|Cable)(Congested|Discards))"
    equal: [subnet]

  - source_matchers: [alertname =~ "RdmaPortDown|RdmaInterfaceDown"]
    target_matchers: [alertname =~ "RdmaTooFewPorts|RdmaNoUsablePort"]
    equal: [instance, cause]

  # Any other warning about a port that is down.
  - source_matchers: [alertname =~ "RdmaPortDown|RdmaInterfaceDown"]
    target_matchers: [alertname =~ "Rdma.*", severity = warning]
    equal: [instance, device, port]

  # Any warning about an adapter that is hung or gone.
  - source_matchers: [alertname =~ "RdmaAdapterHung|RdmaAdapterVanished"]
    target_matchers: [alertname =~ "Rdma.*", severity = warning]
    equal: [instance, device]

  - source_matchers: [alertname = RdmaAdapterUnhealthy]
    target_matchers: [alertname =~ "RdmaAdapterFaults|RdmaQueuePairsInError|RdmaReadErrors"]
    equal: [instance, device]

  # A link that is bad or paused loses packets.
  - source_matchers: [alertname =~ "Rdma(PortErrors|PortIntegrityErrors|PortFlapping|PauseStorm)"]
    target_matchers:
      - alertname =~ "Rdma(PacketLoss|AckTimeouts|RoceSlowRestarts|RetriesExhausted)"
    equal: [instance, device, port]

  - source_matchers: [alertname = RdmaRetriesExhausted]
    target_matchers: [alertname = RdmaQueuePairsInError]
    equal: [instance, device]

  - source_matchers: [alertname = RdmaMultipleMasters]
    target_matchers: [alertname =~ "Rdma(OrphanedPorts|MasterChanged|SmLid.*)"]
    equal: [subnet]

  - source_matchers: [alertname = RdmaNoSubnetManager]
    target_matchers: [alertname =~ "Rdma(OrphanedPorts|NoStandbySm|SmLid.*)"]
    equal: [subnet]

  - source_matchers: [alertname = RdmaExporterDown]
    target_matchers: [alertname = RdmaFabricNotSwept]
    equal: [instance]
