// Puts a little in each part of a record. With an argument, it then waits to be killed.
using System;
using System.Collections.Generic;
using System.Linq.Expressions;
using System.Threading;
using Perfc;

static class Seed
{
    static void Main(string[] args)
    {
        var kept = new List<object>();
        using (Profiler.Phase("frame")) {
            kept.Add(Expression.Lambda<Func<int>>(Expression.Constant(1)).Compile());
            try {
                int.Parse("none");
            } catch (FormatException) {
            }
            GC.Collect();
        }
        // With the option peak-heap, forced collections can leave no need for a background one.
        while (Profiler.GetGCMemoryInfo(GCKind.Background).Index == 0 && kept.Count < 100000)
            kept.Add(new byte[1000]);
        if (args.Length > 0) {
            Thread.Sleep(1500); // The timeline is added after a second.
            Console.WriteLine("ready");
            Thread.Sleep(TimeSpan.FromMinutes(1));
        }
    }
}
