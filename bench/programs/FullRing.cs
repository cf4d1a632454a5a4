// FullRing CPU_SECONDS: fills the rings of the timeline, with samples on varied stacks, collections and lock waits.
using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;

static class FullRing
{
    static readonly object gate = new object();

    static void HoldLock(int cpuSeconds)
    {
        var random = new Random(1);
        while (Process.GetCurrentProcess().TotalProcessorTime.TotalSeconds < cpuSeconds) {
            lock (gate)
                Enumerable.Range(0, 3000).Select(_ => random.Next().ToString()).Distinct().OrderBy(text => text.Length).ToList();
            GC.Collect(0);
        }
    }

    static void Main(string[] arguments)
    {
        for (int i = 0; i < 3; i++)
            new Thread(() => HoldLock(int.Parse(arguments[0]))).Start();
    }
}
