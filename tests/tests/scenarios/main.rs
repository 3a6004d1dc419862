//! The built module and command, against a real Envoy (`$ENVOY`) and Prometheus.

mod channels;
