// Parked.exe COUNT: starts COUNT threads that wait 20 frames deep, half of them for a monitor, until stdin ends.
using System;
using System.Runtime.CompilerServices;
using System.Threading;

static class Parked {
    static readonly object contended = new object ();

    [MethodImpl (MethodImplOptions.NoInlining)]
    static int Descend (int depth, bool entersMonitor, CountdownEvent started)
    {
        if (depth > 0)
            return 1 + Descend (depth - 1, entersMonitor, started);
        started.Signal ();
        if (entersMonitor)
            Monitor.Enter (contended);
        Thread.Sleep (Timeout.Infinite);
        return 0;
    }

    static void Main (string[] arguments)
    {
        var started = new CountdownEvent (int.Parse (arguments[0]));
        Monitor.Enter (contended);
        for (int i = 0; i < started.InitialCount; i++)
            new Thread (index => Descend (20, (int) index % 2 == 0, started), 256 << 10) { IsBackground = true }.Start (i);
        started.Wait ();
        Console.WriteLine ("ready");
        Console.ReadLine ();
    }
}
