// Starts the threads of each scenario that its arguments name, prints "ready", and runs until stdin has a line or ends.
using System;
using System.Collections.Generic;
using System.IO;
using System.Net;
using System.Net.Sockets;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Threading;

class Account {}
class Inventory {}
class Journal {}

class BlockingFinalizer {
    public static readonly ManualResetEvent Entered = new ManualResetEvent (false);
    ~BlockingFinalizer () { Entered.Set (); Incident.WaitForRelease (); }
}

class FinalizerAtExit {
    ~FinalizerAtExit () { Incident.write (1, "finalizing\n", (IntPtr) 11); Incident.poll (IntPtr.Zero, 0, -1); }
}

class Incident {
    static readonly ManualResetEvent released = new ManualResetEvent (false);
    static readonly List<Thread> joinedThreads = new List<Thread> ();
    static readonly object account = new Account (), inventory = new Inventory (), journal = new Journal ();
    static volatile bool isStopping;
    static volatile int spinCount;
    static object finalizedAtExit;
    static Action sendReply = () => {};

    [DllImport ("libc")] static extern int gettid ();
    [DllImport ("libc")] public static extern int poll (IntPtr descriptors, int count, int timeout);
    [DllImport ("libc")] public static extern IntPtr write (int descriptor, string text, IntPtr size);
    [DllImport ("libc")] static extern int pthread_sigmask (int how, long[] signals, IntPtr previous);
    [DllImport ("libc")] static extern IntPtr dlsym (IntPtr library, string name);
    [DllImport ("__Internal")] static extern void mono_dangerous_add_raw_internal_call (string name, IntPtr function);
    [MethodImpl (MethodImplOptions.InternalCall)] static extern void PauseInUnsafeMode ();

    [MethodImpl (MethodImplOptions.NoInlining)]
    public static void WaitForRelease () { released.WaitOne (); }

    static Thread StartThread (string name, Action action, bool printsId = true)
    {
        var started = new ManualResetEvent (false);
        var thread = new Thread (() => {
            if (printsId)
                Console.WriteLine ("{0}={1}", name, gettid ());
            started.Set ();
            action ();
        }, 256 << 10) { Name = name, IsBackground = true };
        thread.Start ();
        started.WaitOne ();
        return thread;
    }

    static void WaitUntilBlocked (params Thread[] threads)
    {
        for (int count = 0; count < 3; Thread.Sleep (10))
            count = Array.TrueForAll (threads, thread => (thread.ThreadState & ThreadState.WaitSleepJoin) != 0) ? count + 1 : 0;
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void Transfer (CountdownEvent locked) { lock (account) { locked.Signal (); locked.Wait (); lock (inventory) {} } }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void Restock (CountdownEvent locked) { lock (inventory) { locked.Signal (); locked.Wait (); lock (account) {} } }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void Audit () { lock (account) {} }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void HoldJournal () { lock (journal) WaitForRelease (); }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void AppendJournal () { lock (journal) {} }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void Spin () { while (!isStopping) spinCount++; }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void Recurse (int depth) { if (depth > 0) Recurse (depth - 1); else WaitForRelease (); spinCount++; }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void ReceiveReply (Socket socket) { socket.Receive (new byte[1]); }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void PollForever () { while (true) Console.WriteLine ("poll returned {0}", poll (IntPtr.Zero, 0, -1)); }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void FlushAtExit (object sender, EventArgs arguments) { Console.WriteLine ("exiting"); Thread.Sleep (-1); }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void CreateGarbage () { new BlockingFinalizer (); }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void RestockWithTimeout (CountdownEvent locked) { lock (inventory) { locked.Signal (); locked.Wait (); Monitor.TryEnter (account, 1000000); } }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void SleepWithSignalsBlocked ()
    {
        pthread_sigmask (0, Array.ConvertAll (new long[16], word => -1L), IntPtr.Zero);
        poll (IntPtr.Zero, 0, -1);
    }

    [MethodImpl (MethodImplOptions.NoInlining)]
    static void SleepWithoutSafepoint () { while (true) PauseInUnsafeMode (); }

    // Allocates, throws, contends and starts threads, and prints a result that does not depend on the duration.
    static void RunChecksums ()
    {
        var checksums = new HashSet<double> ();
        do {
            double checksum = 0;
            var values = new List<double[]> ();
            for (int i = 0; i < 20000; i++)
                lock (journal) values.Add (new[] { Math.Sqrt (i) });
            var adder = new Thread (() => values.ForEach (value => checksum += value[0]));
            adder.Start ();
            adder.Join ();
            try { throw new IOException (); } catch (IOException) { checksums.Add (checksum); }
        } while (!isStopping);
        Console.WriteLine ("checksums: {0}", string.Join (" ", checksums));
    }

    static void StartScenario (string name, int count)
    {
        switch (name) {
        case "deadlock":
            var locked = new CountdownEvent (2);
            Thread transfer = StartThread ("transfer", () => Transfer (locked)), restock = StartThread ("restock", () => Restock (locked));
            locked.Wait ();
            WaitUntilBlocked (transfer, restock, StartThread ("audit", Audit));
            break;
        case "convoy":
            WaitUntilBlocked (StartThread ("holder", HoldJournal));
            for (int i = 0; i < count; i++)
                WaitUntilBlocked (StartThread ("appender" + i, AppendJournal));
            break;
        case "spin": StartThread ("a spinning thread with a long name", Spin); break;
        case "idle":
            var threads = new Thread[count];
            for (int i = 0; i < count; i++)
                threads[i] = StartThread ("idle" + i, () => Recurse (10), false);
            WaitUntilBlocked (threads);
            break;
        case "deep": WaitUntilBlocked (StartThread ("deep", () => Recurse (count))); break;
        case "hostile-name": WaitUntilBlocked (StartThread ("\u001b[2J\n\"größe\"", WaitForRelease, false)); break;
        case "socket":
            var socket = new Socket (AddressFamily.InterNetwork, SocketType.Dgram, ProtocolType.Udp);
            socket.Bind (new IPEndPoint (IPAddress.Loopback, 0));
            joinedThreads.Add (StartThread ("receiver", () => ReceiveReply (socket)));
            // Mono's shutdown can fail, with no profiler too, while a thread is in Receive.
            sendReply = () => socket.SendTo (new byte[1], socket.LocalEndPoint);
            break;
        case "poll": StartThread ("poller", PollForever, false); break;
        case "busy":
            for (int i = 0; i < 2; i++)
                joinedThreads.Add (StartThread ("busy" + i, RunChecksums, false));
            break;
        case "blocked-finalizer":
            StartThread ("creator", CreateGarbage, false).Join ();
            while (!BlockingFinalizer.Entered.WaitOne (10))
                GC.Collect ();
            break;
        case "timed-cycle":
            var timedLocked = new CountdownEvent (2);
            Thread untimed = StartThread ("transfer", () => Transfer (timedLocked)), timed = StartThread ("timed", () => RestockWithTimeout (timedLocked));
            timedLocked.Wait ();
            WaitUntilBlocked (untimed, timed);
            break;
        case "masked-signals": StartThread ("unstoppable", SleepWithSignalsBlocked); break;
        case "no-safepoint":
            mono_dangerous_add_raw_internal_call ("Incident::PauseInUnsafeMode", dlsym (IntPtr.Zero, "pause"));
            StartThread ("unstoppable", SleepWithoutSafepoint);
            break;
        case "finalizer-at-exit": finalizedAtExit = new FinalizerAtExit (); break;
        case "hung-exit": AppDomain.CurrentDomain.ProcessExit += FlushAtExit; break;
        default: throw new ArgumentException ("unknown scenario " + name);
        }
    }

    static int Main (string[] arguments)
    {
        foreach (string argument in arguments) {
            string[] parts = argument.Split ('=');
            StartScenario (parts[0], parts.Length > 1 ? int.Parse (parts[1]) : 0);
        }
        Console.WriteLine ("ready");
        string line = Console.ReadLine ();
        isStopping = true;
        released.Set ();
        sendReply ();
        joinedThreads.ForEach (thread => thread.Join ());
        GC.Collect ();
        GC.WaitForPendingFinalizers ();
        GC.KeepAlive (finalizedAtExit);
        Console.WriteLine ("done");
        if (line == "exit")
            Environment.Exit (7);
        return 7;
    }
}
