// Regress.exe CHANGE AMOUNT PROGRAM [ARGUMENT...] runs a real program, and adds a known regression as it exits.
// With an AMOUNT of 0 it is the unchanged version. "retain" acts before the program; its unchanged version is "forget".
using System;
using System.Linq.Expressions;
using System.Runtime.InteropServices;

static class Regress
{
    const int ProcessCpuClock = 2, ArrayBytes = 128, ArrayHeaderBytes = 32;
    public static object Sink;
    static object retained;

    [DllImport ("libc")]
    static extern int clock_gettime (int clock, long[] time);

    static long CpuNanoseconds (long[] time)
    {
        clock_gettime (ProcessCpuClock, time);
        return time[0] * 1000000000 + time[1];
    }

    static void Spin (long percent)
    {
        var time = new long[2];
        long end = CpuNanoseconds (time) * (100 + percent) / 100;
        while (CpuNanoseconds (time) < end) { }
    }

    // Makes no call, so only CPU time shows it.
    static void Compute (long iterations)
    {
        long state = 1;
        for (long i = 0; i < iterations; i++)
            state = state * 6364136223846793005 + i;
        Sink = state;
    }

    // Both versions allocate the same, and the changed one keeps it.
    static void Retain (long bytes, bool keeps)
    {
        for (long done = 0; done < bytes; done += ArrayBytes) {
            var node = new object[(ArrayBytes - ArrayHeaderBytes) / IntPtr.Size];
            node[0] = keeps ? retained : null;
            retained = node;
        }
    }

    static void PlantedCall () { }

    static void MakeCalls (long count)
    {
        for (long i = 0; i < count; i++)
            PlantedCall ();
    }

    static void Allocate (long bytes)
    {
        for (long done = 0; done < bytes; done += ArrayBytes)
            Sink = new byte[ArrayBytes - ArrayHeaderBytes];
    }

    static void Evaluate (bool cached)
    {
        Func<int> compiled = null;
        for (int i = 0; i < 20; i++) {
            if (compiled == null || !cached)
                compiled = Expression.Lambda<Func<int>> (Expression.Constant (1)).Compile ();
            compiled ();
        }
    }

    static void Apply (string change, long amount)
    {
        if (change == "cpu")
            Spin (amount);
        else if (change == "loop")
            Compute (amount);
        else if (change == "call")
            MakeCalls (amount);
        else if (change == "allocate")
            Allocate (amount);
        else if (change == "compile")
            Evaluate (amount == 0);
        else if (change == "collect" && amount > 0)
            GC.Collect ();
    }

    static int Main (string[] arguments)
    {
        AppDomain.CurrentDomain.ProcessExit += delegate { Apply (arguments[0], long.Parse (arguments[1])); };
        if (arguments[0] == "retain" || arguments[0] == "forget")
            Retain (long.Parse (arguments[1]), arguments[0] == "retain");
        var rest = new string[arguments.Length - 3];
        Array.Copy (arguments, 3, rest, 0, rest.Length);
        return AppDomain.CurrentDomain.ExecuteAssembly (arguments[2], rest);
    }
}
