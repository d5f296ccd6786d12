opconform_library(reports oc_oracles PkgConfig::SQLITE ${CSV_LIBRARY})
