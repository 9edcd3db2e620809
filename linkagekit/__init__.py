"""Record linkage and record-linkage experiments, from small parts that compose."""
