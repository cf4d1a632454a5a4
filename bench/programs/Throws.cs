// Throws DEPTH COUNT: under that many frames, throws and catches that many exceptions in one method.
using System;
using System.Runtime.CompilerServices;

static class Throws
{
    [MethodImpl(MethodImplOptions.NoInlining)]
    static int Descend(int depth, int count)
    {
        if (depth > 1)
            return Descend(depth - 1, count) + 1;
        for (int i = 0; i < count; i++) {
            try {
                throw new FormatException("benchmark");
            } catch (FormatException) {
            }
        }
        return 0;
    }

    static void Main(string[] args) { Descend(int.Parse(args[0]), int.Parse(args[1])); }
}
