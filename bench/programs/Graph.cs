// Builds a heap with as many objects as its first argument says, and 4 references for each 3; or, if the second is "list",
// one linked list. It prints "ready". For each line on stdin, it asks the log profiler for a heap shot, and prints
// the milliseconds for which that stopped it.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;

namespace Mono.Profiler.Log
{
    static class LogProfiler { [MethodImpl(MethodImplOptions.InternalCall)] public static extern void TriggerHeapshot(); }
}

class Customer { public long id; }
class Order { public Customer customer; public byte[] payload; public Order related; }

static class Graph
{
    static readonly List<Order> orders = new List<Order>();
    public static Order head;

    static void Main(string[] arguments)
    {
        int count = int.Parse(arguments[0]);
        var random = new Random(1);
        if (arguments[1] == "list")
            for (int i = 0; i < count; i++)
                head = new Order { related = head };
        else
            for (int i = 0; i < count / 3; i++)
                orders.Add(new Order { customer = new Customer(), payload = new byte[16], related = i > 0 ? orders[random.Next(i)] : null });
        Console.WriteLine("ready");
        while (Console.ReadLine() != null)
            Console.WriteLine(TimeHeapShot());
    }

    static long TimeHeapShot()
    {
        long longestGap = 0;
        var stopwatch = Stopwatch.StartNew();
        Mono.Profiler.Log.LogProfiler.TriggerHeapshot();
        for (int i = 0; i < 1000; i++) {
            Thread.Sleep(1);
            longestGap = Math.Max(longestGap, stopwatch.ElapsedMilliseconds);
            stopwatch.Restart();
        }
        return longestGap;
    }
}
