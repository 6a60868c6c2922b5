"""The ways in beside the HTTP API: MQTT, LoRaWAN uplinks and watched folders. All end in `Service.submit`."""
