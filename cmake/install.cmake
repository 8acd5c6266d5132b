# The program finds its libraries, and the report its package, by paths relative to their own.
set(COCKTAIL_PYTHON_DIR lib/cocktail/python CACHE STRING "Where, below the prefix, the Python package goes")
find_program(COCKTAIL_PYTHON python3 REQUIRED DOC "The Python that cocktail-report runs")

set_target_properties(cocktail PROPERTIES INSTALL_RPATH $ORIGIN/../lib/cocktail INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS cocktail DESTINATION bin)

configure_file(cmake/cocktail-report.in install/cocktail-report @ONLY)
install(PROGRAMS ${PROJECT_BINARY_DIR}/install/cocktail-report DESTINATION bin)
install(DIRECTORY analysis/cocktail_analysis DESTINATION ${COCKTAIL_PYTHON_DIR} PATTERN __pycache__ EXCLUDE)

install(DIRECTORY sweeps slurm DESTINATION share/cocktail USE_SOURCE_PERMISSIONS)
install(DIRECTORY docs DESTINATION share/doc/cocktail)
install(FILES README.md CHANGELOG.md CITATION.cff LICENSE DESTINATION share/doc/cocktail)
