# What a site gets beside the library, from the prefix that was installed and then moved.
set(prefix ${work}/moved)
set(here "${CMAKE_CURRENT_SOURCE_DIR}")

runup_add_job(NAME package.completion ${after_install} NO_LAUNCHER EXPECT "agrees for doctor"
  COMMAND "${here}/completion.sh" ${prefix}/${CMAKE_INSTALL_DATADIR}/bash-completion/completions/runup
    ${prefix}/${CMAKE_INSTALL_BINDIR}/runup)

find_program(lexgrog lexgrog NO_CACHE)
if(RUNUP_HAVE_MAN AND lexgrog)
  runup_add_job(NAME package.man-pages ${after_install} NO_LAUNCHER EXPECT "\"runup - check"
    COMMAND "${here}/man_pages.sh" ${prefix}/${CMAKE_INSTALL_MANDIR} ${prefix}/${CMAKE_INSTALL_BINDIR}/runup)
elseif(RUNUP_WITH_MAN)
  runup_add_skip(package.man-pages "this needs lowdown and man (lowdown, man-db)")
endif()

find_program(modulecmd modulecmd NO_CACHE)
set(script "runup --version && command -v runup && echo $RUNUP_ROOT:$MANPATH:$PKG_CONFIG_PATH")
set(found "${prefix}/${CMAKE_INSTALL_BINDIR}/runup\n${prefix}:" "${prefix}/${CMAKE_INSTALL_LIBDIR}/pkgconfig")
if(RUNUP_HAVE_MAN)
  list(APPEND found ${prefix}/${CMAKE_INSTALL_MANDIR})
endif()
if(RUNUP_HAVE_PYTHON)
  string(APPEND script " && '${Python3_EXECUTABLE}' -c 'print(__import__(\"runup\").query().backend, \"in Python\")'")
  list(APPEND found "${RUNUP_DEVICE} in Python")
endif()
if(modulecmd AND lexgrog)
  runup_add_job(NAME package.module ${after_install} NO_LAUNCHER UNSET LOADEDMODULES _LMFILES_ PYTHONPATH
    EXPECT ${found} "runup is not in"
    COMMAND "${here}/module.sh" "${modulecmd}"
      ${prefix}/${CMAKE_INSTALL_DATADIR}/modulefiles/runup/${PROJECT_VERSION} sh -c "${script}")
else()
  runup_add_skip(package.module "this needs Environment Modules and man (environment-modules, man-db)")
endif()
