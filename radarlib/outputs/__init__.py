"""Where live results go: lines of JSON, an MQTT broker, and a page for the browser."""
