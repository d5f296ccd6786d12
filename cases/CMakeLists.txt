opconform_library(cases PkgConfig::GLIB PkgConfig::JANSSON m)
opconform_data(families)
