cli_perfc_SOURCES += \
	cli/base/markdown.c \
	cli/base/markdown.h \
	cli/commands/diff.c \
	cli/diff/diff-formats.h \
	cli/diff/diff-json.c \
	cli/diff/diff-text.c \
	cli/diff/diff.c \
	cli/diff/diff.h \
	cli/diff/heap-diff.c \
	cli/diff/heap-diff.h \
	cli/diff/profile-diff.c \
	cli/diff/profile-diff.h
