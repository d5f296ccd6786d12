opconform_library(reports oc_oracles PkgConfig::SQLITE ${CSV_LIBRARY})
opconform_data(formats/page)
