opconform_library(oracles oc_cases)
opconform_data(probe)
