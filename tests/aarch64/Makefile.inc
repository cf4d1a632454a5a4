# The tests on aarch64, under emulation: see docs/aarch64.md.
AARCH64_ROOT = $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/perfc/aarch64
AARCH64_BUILD = $(abs_builddir)/variants/aarch64
AARCH64_TESTS = $(abs_srcdir)/tests/aarch64
RUN_UNDER_QEMU_USER = "$(AARCH64_TESTS)/run-user" "$(AARCH64_ROOT)" "$(AARCH64_BUILD)"

EXTRA_DIST += tests/aarch64/qemu-user-preload.c tests/aarch64/run-user tests/aarch64/run-vm \
	tests/aarch64/user-tests.txt tests/aarch64/vm-tests.txt
tests_unit_run_SOURCES += cli/process/attach-arch.c tests/unit/test-attach-aarch64.c

build-aarch64: export PATH := $(AARCH64_ROOT)/tools/bin:$(PATH)
build-aarch64:
	$(srcdir)/scripts/install-aarch64 "$(AARCH64_ROOT)" tools
	$(srcdir)/scripts/install-aarch64 "$(AARCH64_ROOT)" sysroot
	$(call build_variant,aarch64,all,--build=$(build) --host=aarch64-linux-gnu CC=aarch64-linux-gnu-cc CFLAGS="-O2 -g" CPPFLAGS= LDFLAGS=)

check-aarch64: build-aarch64
	PATH="$(AARCH64_ROOT)/tools/bin:$$PATH" $(MAKE) -C "$(AARCH64_BUILD)" tests/unit/run
	$(RUN_UNDER_QEMU_USER) env CK_TIMEOUT_MULTIPLIER=10 G_SLICE=always-malloc "$(AARCH64_BUILD)/tests/unit/run"
	cd "$(srcdir)/tests/features" && \
		$(RUN_UNDER_QEMU_USER) $(PYTEST) -q -p no:cacheprovider $(PYTEST_FLAGS) $$(cat "$(AARCH64_TESTS)/user-tests.txt")

check-aarch64-vm: build-aarch64
	$(srcdir)/scripts/install-aarch64 "$(AARCH64_ROOT)" guest
	"$(AARCH64_TESTS)/run-vm" "$(AARCH64_ROOT)" "$(AARCH64_BUILD)" $(PYTEST_FLAGS) $$(cat "$(AARCH64_TESTS)/vm-tests.txt")

PHONY_TARGETS += build-aarch64 check-aarch64 check-aarch64-vm
