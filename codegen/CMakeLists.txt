# The C exporter, the other exporters, and verification.
