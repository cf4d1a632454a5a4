// Starts the scenario that its argument names, prints "ready", and runs until stdin ends. A line on stdin releases what it blocked.
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using System.Threading.Tasks;

class Cache {}

class Connection {
    ~Connection () { Interlocked.Increment (ref Backlog.finalizedCount); }
}

class SpinningFinalizer {
    ~SpinningFinalizer () { while (!Backlog.isReleased) {} }
}

class Backlog {
    static readonly ManualResetEvent released = new ManualResetEvent (false);
    static readonly object cache = new Cache ();
    public static volatile bool isReleased;
    public static int finalizedCount;
    static int startedCount;
    static volatile object sink;

    static void StartThread (Action action) { new Thread (() => action ()) { IsBackground = true }.Start (); }

    static void LimitPool (int count)
    {
        ThreadPool.SetMaxThreads (count, count);
        ThreadPool.SetMinThreads (count, count);
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void HandleRequest (object state)
    {
        Interlocked.Increment (ref startedCount);
        released.WaitOne ();
    }

    // Every worker is blocked, with 1,000 items in the global queue and 7 tasks in a worker's own.
    static void FillQueues ()
    {
        int workerCount = Environment.ProcessorCount + 1;
        LimitPool (workerCount);
        for (int i = 1; i < workerCount; i++)
            ThreadPool.QueueUserWorkItem (HandleRequest);
        while (Volatile.Read (ref startedCount) < workerCount - 1)
            Thread.Sleep (5);
        ThreadPool.QueueUserWorkItem (state => {
            for (int i = 0; i < 7; i++)
                Task.Factory.StartNew (() => {});
            HandleRequest (null);
        });
        while (Volatile.Read (ref startedCount) < workerCount)
            Thread.Sleep (5);
        for (int i = 0; i < 1000; i++)
            ThreadPool.QueueUserWorkItem (state => {});
        int maxCount, availableCount, ignored;
        ThreadPool.GetMaxThreads (out maxCount, out ignored);
        ThreadPool.GetAvailableThreads (out availableCount, out ignored);
        Console.WriteLine ("busy={0}\nqueued=1007", maxCount - availableCount);
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void FetchSynchronously (object state) { sink = Task.Delay (100).ContinueWith (task => cache).Result; }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void RefreshCache () { while (!isReleased) lock (cache) Thread.Sleep (20); }

    static void Compute (object state)
    {
        for (int i = 0; i < 20000; i++)
            sink = new int[i % 8];
        lock (cache) sink = new Connection ();
    }

    // A full queue of items that compute, allocate, take a short lock and leave finalizable objects.
    static void ProcessBatch ()
    {
        var slots = new SemaphoreSlim (5000);
        while (slots.Wait (-1))
            ThreadPool.QueueUserWorkItem (state => { Compute (null); slots.Release (); });
    }

    // Requests that block briefly, on a pool that is large enough.
    static void ServeRequests ()
    {
        ThreadPool.SetMinThreads (16, 16);
        for (;; Thread.Sleep (2))
            ThreadPool.QueueUserWorkItem (state => { Compute (null); Thread.Sleep (4); });
    }

    static void Main (string[] arguments)
    {
        switch (arguments[0]) {
        case "full-queues": FillQueues (); break;
        case "full-queues-in-domain":
            AppDomain domain = AppDomain.CreateDomain ("plugin");
            domain.DoCallBack (FillQueues);
            Console.WriteLine ("ready");
            Console.ReadLine ();
            AppDomain.Unload (domain);
            break;
        case "sync-over-async":
            for (int i = 0; i < 500; i++)
                ThreadPool.QueueUserWorkItem (FetchSynchronously);
            break;
        case "convoy":
            for (int i = 0; i < 6; i++)
                StartThread (RefreshCache);
            break;
        case "spinning-finalizer":
            var creator = new Thread (() => { for (int i = 0; i < 10; i++) new SpinningFinalizer (); });
            creator.Start ();
            creator.Join ();
            GC.Collect ();
            break;
        case "batch": StartThread (ProcessBatch); break;
        case "requests": StartThread (ServeRequests); break;
        default: throw new ArgumentException ("unknown scenario " + arguments[0]);
        }
        Console.WriteLine ("ready");
        while (Console.ReadLine () != null) {
            if (arguments[0] == "full-queues" && !isReleased && sink == null) {
                sink = cache;
                GC.Collect (); // moves the queues
                continue;
            }
            isReleased = true;
            released.Set ();
        }
    }
}
