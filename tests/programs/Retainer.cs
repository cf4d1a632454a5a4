// Retainer MODE RETAINED_KB ITERATIONS: retains RETAINED_KB among garbage of 40 MB in all, releases it, and runs a loop
// that makes no call. MODE is "root", "domain" (in a domain that is unloaded before exit) or "threads" (over four threads).
using System;
using System.Threading;

public sealed class Retainer : MarshalByRefObject
{
    const int TotalKilobytes = 40000;
    public static object Sink;

    // 1,000 bytes with the header.
    static object[] CreateNode() => new object[121];

    public void Retain(int kilobytes, int totalKilobytes, Barrier barrier)
    {
        object[] list = null;
        for (int i = 0; i < totalKilobytes; i++) {
            object[] node = CreateNode();
            if (i < kilobytes) {
                node[0] = list;
                list = node;
            }
            Sink = node;
            if (i == kilobytes)
                barrier?.SignalAndWait();
        }
        while (list != null) {
            var next = (object[])list[0];
            list[0] = null;
            list = next;
        }
    }

    static void RetainInThreads(int kilobytes)
    {
        var barrier = new Barrier(4);
        for (int i = 0; i < 4; i++)
            new Thread(() => new Retainer().Retain(kilobytes / 4, TotalKilobytes / 4, barrier)).Start();
    }

    static void Main(string[] arguments)
    {
        int kilobytes = int.Parse(arguments[1]);
        if (arguments[0] == "domain") {
            AppDomain domain = AppDomain.CreateDomain("tests");
            ((Retainer)domain.CreateInstanceAndUnwrap("Retainer", "Retainer")).Retain(kilobytes, TotalKilobytes, null);
            AppDomain.Unload(domain);
        } else if (arguments[0] == "threads") {
            RetainInThreads(kilobytes);
        } else {
            new Retainer().Retain(kilobytes, TotalKilobytes, null);
        }
        long state = 1;
        for (long i = long.Parse(arguments[2]); i > 0; i--)
            state = state * 6364136223846793005 + i;
        Sink = state;
    }
}
