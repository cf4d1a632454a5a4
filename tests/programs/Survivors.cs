// For each line on stdin, does one of these, collects, and prints the bytes that Leak has kept. "leak" allocates ten
// times as much in Churn as in Leak. "drop" drops what Leak kept. "stacks" calls Churn under enough distinct stacks
// to make the stack store compact.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Threading;

static class Survivors
{
    const int Size = 1000;
    static List<byte[]> kept = new List<byte[]>();
    public static object Sink;

    [MethodImpl(MethodImplOptions.NoInlining)] static void Leak() { kept.Add(new byte[Size - 32]); }
    [MethodImpl(MethodImplOptions.NoInlining)] static void Churn(int size) { Sink = new byte[size]; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Left(long path) { return Descend(path) + 1; }
    [MethodImpl(MethodImplOptions.NoInlining)] static int Right(long path) { return Descend(path) + 2; }

    static int Descend(long path)
    {
        if (path > 1)
            return (path & 1) == 0 ? Left(path >> 1) : Right(path >> 1);
        Churn(1 << 20);
        return 0;
    }

    static void Main()
    {
        var random = new Random(1);
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine(kept.Count * Size)) {
            if (line == "drop")
                kept = new List<byte[]>();
            for (int i = 0; line == "leak" && i < 30000; i++) {
                Leak();
                for (int j = 0; j < 10; j++)
                    Churn(Size - 32);
                if (i % 100 == 0)
                    Thread.Sleep(1);
            }
            for (int i = 0; line == "stacks" && i < 3000; i++) {
                Descend(1L << 60 | (long)random.Next() << 29 | (long)random.Next());
                if (i % 8 == 0)
                    Thread.Sleep(1);
            }
            Sink = null;
            GC.Collect();
        }
    }
}
