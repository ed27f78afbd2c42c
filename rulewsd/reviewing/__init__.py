"""The report, served on loopback, with editing and labelling."""
