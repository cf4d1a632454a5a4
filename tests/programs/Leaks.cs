// Runs one command for each line on stdin, and answers with a line. Each Plant method creates a leak of COUNT
// sessions: "Event 2000". "Clear Event" removes that leak, and answers with the bytes that GC.GetTotalMemory lost.
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;
using System.Threading;

class Session
{
    public byte[] buffer = new byte[5000];
    public void OnChanged(object sender, EventArgs arguments) { }
}

class Key { }
class Poller { public List<Session> sessions; public void Poll(object state) { } }
class Plugin { public List<Session> sessions; }
class Node { public Node next; }
class Finalizable { public Session session = new Session(); ~Finalizable() { } }
class Blocker { ~Blocker() { Thread.Sleep(Timeout.Infinite); } }
struct Pair { public long number; public object first, second; }

static class Prices { public static event EventHandler Changed; public static void Clear() { Changed = null; } }
static class Cache { public static Dictionary<int, Session> ById; }
static class Scratch { [ThreadStatic] public static List<Session> Sessions; }
static class Callbacks { public static Func<int> Pending; }
static class Generic<T> { public static Pair Value { get; set; } }

static class Attachments
{
    public static List<Key> Keys;
    public static ConditionalWeakTable<Key, Session> Table = new ConditionalWeakTable<Key, Session>();
}

static class Leaks
{
    public static object first, second;
    static WeakReference weak;
    static GCHandle handle;

    static List<Session> CreateSessions(int count)
    {
        var sessions = new List<Session>();
        for (int i = 0; i < count; i++)
            sessions.Add(new Session());
        return sessions;
    }

    static void PlantEvent(int count) { foreach (var session in CreateSessions(count)) Prices.Changed += session.OnChanged; }
    static void ClearEvent() { Prices.Clear(); }

    static void PlantCache(int count)
    {
        Cache.ById = Cache.ById ?? new Dictionary<int, Session>();
        foreach (var session in CreateSessions(count))
            Cache.ById.Add(Cache.ById.Count, session);
    }
    static void ClearCache() { Cache.ById = null; }

    static void PlantTimer(int count)
    {
        var poller = new Poller { sessions = CreateSessions(count) };
        weak = new WeakReference(poller);
        new Timer(poller.Poll, null, 1000000, 1000000);
    }
    // Disposing the timer would not free it: a stale reference stays on the stack of the timer thread.
    static void ClearTimer() { ((Poller)weak.Target).sessions = null; }

    static void PlantHandle(int count) { handle = GCHandle.Alloc(new Plugin { sessions = CreateSessions(count) }); }
    static void ClearHandle() { handle.Free(); }

    static void PlantThreadStatic(int count) { Scratch.Sessions = CreateSessions(count); }
    static void ClearThreadStatic() { Scratch.Sessions = null; }

    static void PlantClosure(int count) { var captured = CreateSessions(count); Callbacks.Pending = () => captured.Count; }
    static void ClearClosure() { Callbacks.Pending = null; }

    static void PlantWeakTable(int count)
    {
        Attachments.Keys = new List<Key>();
        foreach (var session in CreateSessions(count)) {
            Attachments.Keys.Add(new Key());
            Attachments.Table.Add(Attachments.Keys[Attachments.Keys.Count - 1], session);
        }
    }
    static void ClearWeakTable() { Attachments.Keys = null; }
    static void DropWeakTable() { Attachments.Table = null; }

    static void PlantStructField(int count) { Generic<string>.Value = new Pair { second = CreateSessions(count) }; }
    static void PlantShared(int count) { first = second = CreateSessions(count); }

    // The collections promote the sessions, so that only a full collection could free them.
    static void PlantWeak(int count) { weak = new WeakReference(first = CreateSessions(count)); GC.Collect(); GC.Collect(); first = null; }

    static void PlantStack(int count)
    {
        var ready = new ManualResetEvent(false);
        first = CreateSessions(count);
        GC.Collect();
        new Thread(() => {
            object local = first;
            first = null;
            ready.Set();
            Thread.Sleep(Timeout.Infinite);
            GC.KeepAlive(local);
        }) { Name = "A worker with a long name", IsBackground = true }.Start();
        ready.WaitOne();
    }

    static void CreateBlocker() { new Blocker(); }
    static void CreateFinalizables(int count) { first = Array.ConvertAll(new int[count], unused => new Finalizable()); }
    static void PlantFinalizer(int count)
    {
        RunOnThread(CreateBlocker);
        RunOnThread(() => CreateFinalizables(count));
        GC.Collect();
        first = null;
    }

    static void PlantList(int count) { for (int i = 0; i < count; i++) first = new Node { next = (Node)first }; }

    static void PlantSecret(int count)
    {
        first = new string('s', count);
        second = Encoding.ASCII.GetBytes((string)first);
    }

    static void PlantDomain(int count)
    {
        var domain = AppDomain.CreateDomain("Tenant");
        domain.SetData("count", count);
        domain.DoCallBack(PlantInDomain);
    }
    static void PlantInDomain() { PlantCache((int)AppDomain.CurrentDomain.GetData("count")); }

    // Starts threads and unloads domains from now on.
    static void PlantChurn(int count)
    {
        new Thread(() => { for (;; Thread.Sleep(1)) RunOnThread(() => PlantThreadStatic(count)); }) { IsBackground = true }.Start();
        new Thread(() => {
            for (;; Interlocked.Increment(ref unloadCount)) {
                var domain = AppDomain.CreateDomain("Transient");
                domain.SetData("count", count);
                domain.DoCallBack(PlantInDomain);
                AppDomain.Unload(domain);
                Thread.Sleep(5);
            }
        }) { IsBackground = true }.Start();
    }
    static int unloadCount;

    // A thread that has ended leaves no stale reference on a stack.
    static void RunOnThread(ThreadStart work)
    {
        var thread = new Thread(work);
        thread.Start();
        thread.Join();
    }

    static void Call(string name, params object[] arguments)
    {
        var method = typeof(Leaks).GetMethod(name, BindingFlags.Static | BindingFlags.NonPublic);
        if (name.EndsWith("ThreadStatic"))
            method.Invoke(null, arguments);
        else
            RunOnThread(() => method.Invoke(null, arguments));
    }

    static long Run(string command, string argument)
    {
        if (command == "Unloads")
            return unloadCount;
        if (command == "Call") {
            Call(argument);
        } else if (command == "Clear") {
            long before = GC.GetTotalMemory(true);
            Call("Clear" + argument);
            return before - GC.GetTotalMemory(true);
        } else {
            Call("Plant" + command, int.Parse(argument));
        }
        return 0;
    }

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null;) {
            string[] words = (line + " ").Split(' ');
            Console.WriteLine(Run(words[0], words[1]));
        }
    }
}
