// Timeline VERB...: does things at times that it prints, on the monotonic clock.
using System;
using System.Diagnostics;
using System.Runtime.CompilerServices;
using System.Threading;
using Perfc;

static class Timeline
{
    sealed class Particle { public long Position; }

    static readonly object gate = new object();
    static object sink;
    static long checksum;

    // Mono's Stopwatch counts CLOCK_MONOTONIC in units of 100 ns.
    static void PrintTime(string key) => Console.WriteLine(key + "=" + Stopwatch.GetTimestamp() * 100);

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    static void Compute(long iterationCount)
    {
        long value = checksum;
        for (long i = 0; i < iterationCount; i++)
            value = value * 31 + i;
        checksum = value;
    }

    [MethodImpl(MethodImplOptions.NoInlining)] static void ComputeFirst() => Compute(200000000);
    [MethodImpl(MethodImplOptions.NoInlining)] static void ComputeSecond() => Compute(200000000);
    [MethodImpl(MethodImplOptions.NoInlining)] static void ComputeInWorker() => Compute(200000000);
    [MethodImpl(MethodImplOptions.NoInlining)] static void RebuildNavMesh() => Compute(400000000);
    [MethodImpl(MethodImplOptions.NoInlining)] static void Render(int iterationCount) => Compute(iterationCount);
    [MethodImpl(MethodImplOptions.NoInlining)] static void SpawnParticle() => sink = new Particle { Position = 1 };

    static Thread StartThread(string name, ThreadStart body)
    {
        var thread = new Thread(body) { Name = name };
        thread.Start();
        return thread;
    }

    // Holds the lock for holdMs after every thread has begun to wait for it.
    static void BlockThreads(string name, int threadCount, int holdMs)
    {
        var threads = new Thread[threadCount];
        lock (gate) {
            for (int i = 0; i < threadCount; i++)
                threads[i] = StartThread(name, () => { lock (gate) { } });
            while (!Array.TrueForAll(threads, thread => thread.ThreadState == System.Threading.ThreadState.WaitSleepJoin))
                Thread.Sleep(1);
            Thread.Sleep(holdMs);
        }
        Array.ForEach(threads, thread => thread.Join());
    }

    // One second of a busy server: 10 collections and 2 short lock waits.
    static void RunLoad(int secondCount, int sleepMs)
    {
        for (int second = 0; second < secondCount; second++) {
            for (int i = 0; i < 10; i++)
                GC.Collect(0);
            BlockThreads("Load", 2, 2);
            Thread.Sleep(sleepMs);
        }
    }

    static void RunFrames(int iterationCount)
    {
        for (int frame = 0; frame < 10000; frame++)
            using (Profiler.Phase("frame")) {
                using (Profiler.Phase("render"))
                    Render(iterationCount);
                if (frame != 4000)
                    continue;
                PrintTime("slow_frame");
                using (Profiler.Phase("pathfinding"))
                    RebuildNavMesh();
                GC.Collect();
            }
    }

    static void RunSteps()
    {
        ComputeFirst();
        for (int i = 0; i < 3; i++)
            GC.Collect();
        Thread.Sleep(1300);
        PrintTime("middle");
        Thread.Sleep(1300);
        var worker = StartThread("Worker", ComputeInWorker);
        using (Profiler.Phase("second"))
            ComputeSecond();
        worker.Join();
        for (int i = 0; i < 5; i++)
            GC.Collect();
        BlockThreads("Victim", 1, 50);
    }

    static void Main(string[] arguments)
    {
        switch (arguments[0]) {
        case "stall":
            Thread.Sleep(1200);
            PrintTime("stall_start");
            BlockThreads("Victim", 1, 2000);
            PrintTime("stall_end");
            RunLoad(600, int.Parse(arguments[1]));
            break;
        case "frames":
            RunFrames(int.Parse(arguments[1]));
            return;
        case "particles":
            SpawnParticle();
            for (int frame = 0; frame < 1000; frame++) {
                sink = new byte[100];
                using (Profiler.Phase("frame"))
                    if (frame == 300)
                        SpawnParticle();
            }
            return;
        case "steps":
            RunSteps();
            break;
        }
        Console.WriteLine("ready");
        Console.ReadLine();
    }
}
