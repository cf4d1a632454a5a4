// The workload of test-installation. "throw N" throws N exceptions; "serve" retains 1,000 sessions and uses CPU until killed.
using System;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Session
{
    public byte[] Buffer = new byte[4096];
}

static class PackageTest
{
    const int PR_SET_PTRACER = 0x59616d61;
    static readonly List<Session> Sessions = new List<Session>();
    static double sum;

    [DllImport("libc")] static extern int prctl(int option, long argument);

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void ComputeSum()
    {
        for (int i = 0; i < 2000000; i++)
            sum += 1.0 / (i + 1);
    }

    static void Main(string[] arguments)
    {
        if (arguments[0] == "throw") {
            for (int i = int.Parse(arguments[1]); i > 0; i--)
                try { throw new FormatException(); } catch (FormatException) { }
            return;
        }
        prctl(PR_SET_PTRACER, -1); // Under Yama, lets the same user attach.
        for (int i = 0; i < 1000; i++)
            Sessions.Add(new Session());
        Console.WriteLine("ready");
        for (;; Thread.Sleep(5))
            ComputeSum();
    }
}
