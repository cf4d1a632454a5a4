// Reads PerformanceCounter with each instance name that Windows code passes, and prints INSTANCE_COUNTER=VALUE.
using System;
using System.Diagnostics;

static class CounterInstances
{
    static long ReadCounter(string category, string name, string instance)
    {
        using (var counter = new PerformanceCounter(category, name, instance))
            return counter.NextSample().RawValue;
    }

    static void PrintCounters(string key, string instance)
    {
        Console.WriteLine($"{key}_induced={ReadCounter(".NET CLR Memory", "# Induced GC", instance)}");
        Console.WriteLine($"{key}_heap={ReadCounter(".NET CLR Memory", "# Bytes in all Heaps", instance)}");
        Console.WriteLine($"{key}_domains={ReadCounter(".NET CLR Loading", "Current appdomains", instance)}");
        Console.WriteLine($"{key}_working_set={ReadCounter("Process", "Working Set", instance)}");
    }

    static void Main()
    {
        var retained = new byte[30000000];
        for (int i = 0; i < 3; i++)
            GC.Collect();
        Process process = Process.GetCurrentProcess();
        PrintCounters("empty", "");
        PrintCounters("pid", process.Id.ToString());
        PrintCounters("name", process.ProcessName);
        PrintCounters("uppercase", process.ProcessName.ToUpperInvariant());
        PrintCounters("other", "another-process");
        Console.WriteLine("own_working_set=" + Process.GetCurrentProcess().WorkingSet64);

        Console.WriteLine("physical_memory=" + ReadCounter("Mono Memory", "Total Physical Memory", ""));
        Console.WriteLine("missing=" + ReadCounter(".NET CLR Memory", "No such counter", ""));
        Console.WriteLine("incremented=" + new PerformanceCounter("ASP.NET", "Requests Total", "", false).IncrementBy(7));
        GC.KeepAlive(retained);
    }
}
