cli_perfc_SOURCES += \
	cli/symbols/dump-lines.c \
	cli/symbols/dump-lines.h \
	cli/symbols/resolver.c \
	cli/symbols/resolver.h \
	cli/symbols/symbolize.c \
	cli/symbols/symbolize.h

# A program of its own, so that perfc does not load libdw at each start. libsupc++ has the C++ demangler.
DEPENDENCY_CFLAGS += $(LIBDW_CFLAGS)
pkglibexec_PROGRAMS += cli/symbols/perfc-native-symbols
cli_symbols_perfc_native_symbols_SOURCES = cli/symbols/native-symbols-main.c
cli_symbols_perfc_native_symbols_LDADD = $(LIBDW_LIBS) $(GLIB_LIBS) -l:libsupc++.a

managedhelperdir = $(pkglibexecdir)
managedhelper_DATA = cli/symbols/ManagedLines.exe
EXTRA_DIST += cli/symbols/ManagedLines.cs
CLEANFILES += $(managedhelper_DATA)

cli/symbols/ManagedLines.exe: cli/symbols/ManagedLines.cs
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(MCS) -optimize+ -warnaserror -r:$(CECIL_ASSEMBLY) \
		-r:Mono.CompilerServices.SymbolWriter -out:$@ $<
