EXTRA_DIST += debian packaging

BINARY_TARBALL = $(distdir)-linux-x86_64.tar.gz
NUGET_PACKAGE = Perfc.$(VERSION).nupkg
CLEANFILES += $(NUGET_PACKAGE)

# The binary packages are built from the source tarball, in packages/, so that they match it exactly.
binary-tarball: dist
	"$(srcdir)/packaging/build-tarball" $(distdir).tar.gz

deb: dist
	"$(srcdir)/packaging/build-deb" $(distdir).tar.gz

nuget: mono-profiler/host/Perfc.dll
	"$(srcdir)/scripts/install-packages" nuget
	$(MKDIR_P) packages/nuget && cp $< "$(srcdir)/packaging/Perfc.nuspec" packages/nuget
	cp "$(srcdir)/LICENSE" packages/nuget/LICENSE.txt
	nuget pack packages/nuget/Perfc.nuspec -NonInteractive -Version $(VERSION)

# These test the packages that the targets above have built. They need root.
TARBALL_SUITES = bullseye trixie forky
DEB_SUITES = trixie

check-binary-tarball:
	"$(srcdir)/packaging/test-in-chroots" $(BINARY_TARBALL) $(TARBALL_SUITES)

check-deb:
	"$(srcdir)/packaging/test-in-chroots" perfc_$(VERSION)_$$(dpkg --print-architecture).deb $(DEB_SUITES)

PHONY_TARGETS += binary-tarball deb nuget check-binary-tarball check-deb
