// Scenarios with unfinished work and with full tables. Usage: Figures.exe METHOD
using System;
using System.Collections.Generic;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

static class Figures
{
    [DllImport("__Internal")] static extern void mono_trace_set_level_string(string level);

    static readonly List<object> kept = new List<object>();
    static object sink;

    class HotException : Exception { }
    class Finalizable { ~Finalizable() { } }

    class BlockingFinalizer
    {
        public static readonly ManualResetEvent Entered = new ManualResetEvent(false), Released = new ManualResetEvent(false);
        ~BlockingFinalizer() { Entered.Set(); Released.WaitOne(); }
    }

    static void Main(string[] arguments) => typeof(Figures).GetMethod(arguments[0]).Invoke(null, null);

    static void WaitForInput()
    {
        Console.WriteLine("ready");
        Console.ReadLine();
    }

    static Thread StartThread(string name, ThreadStart work)
    {
        var thread = new Thread(work, 256 << 10) { Name = name, IsBackground = true };
        thread.Start();
        return thread;
    }

    static ModuleBuilder DefineModule(string name) =>
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName(name), AssemblyBuilderAccess.Run).DefineDynamicModule(name);

    public static void Deadlock()
    {
        object first = new object(), second = new object();
        var barrier = new Barrier(2);
        Action<object, object> acquireBoth = (outer, inner) => { lock (outer) { barrier.SignalAndWait(); lock (inner) { } } };
        StartThread("pay", () => acquireBoth(first, second));
        StartThread("refund", () => acquireBoth(second, first));
        WaitForInput();
    }

    public static void HoldLock()
    {
        Thread waiter;
        lock (kept) {
            waiter = StartThread("waiter", () => { lock (kept) { } });
            WaitForInput();
        }
        waiter.Join();
        WaitForInput();
    }

    public static void BlockFinalizerThread()
    {
        StartThread("first", () => new BlockingFinalizer()).Join();
        while (!BlockingFinalizer.Entered.WaitOne(10)) GC.Collect();
        for (int i = 0; i < 50000; i++) new Finalizable();
        GC.Collect();
        WaitForInput();
        BlockingFinalizer.Released.Set();
        GC.WaitForPendingFinalizers();
        WaitForInput();
    }

    public static void SilenceLogAndCollect()
    {
        GC.Collect(0);
        mono_trace_set_level_string("error");
        GC.Collect();
        WaitForInput();
    }

    public static void UnloadDomains()
    {
        for (int i = 0; i < 3; i++) AppDomain.Unload(AppDomain.CreateDomain("unloaded"));
        for (int i = 0; i < 100000; i++) sink = new byte[1000];
    }

    public static void CompileLibraryCode() => sink = new System.Text.RegularExpressions.Regex("(a|b)+c").Match("abc").Value + DateTime.UtcNow;

    public static void HoldLargeArray()
    {
        GC.Collect();
        sink = new byte[300000000];
        WaitForInput();
    }

    static void ThrowAndCatch(Exception exception) { try { throw exception; } catch (Exception) { } }

    public static void ThrowHotTypeLate()
    {
        var module = DefineModule("Rare");
        for (int i = 0; i < 400; i++)
            ThrowAndCatch((Exception)Activator.CreateInstance(module.DefineType("Rare" + i, TypeAttributes.Public, typeof(Exception)).CreateType()));
        for (int i = 0; i < 100000; i++) ThrowAndCatch(new HotException());
    }

    static DynamicMethod DefineEmptyMethod(Module owner)
    {
        var method = new DynamicMethod("empty", null, null, owner);
        method.GetILGenerator().Emit(OpCodes.Ret);
        return method;
    }

    // 250 sites, each in an assembly of its own, keep one dynamic method each. Then this method keeps 500.
    public static void LeakFromLateSite()
    {
        for (int i = 0; i < 250; i++) {
            var type = DefineModule("Owner" + i).DefineType("Site" + i, TypeAttributes.Public);
            var il = type.DefineMethod("Create", MethodAttributes.Public | MethodAttributes.Static, typeof(Delegate),
                new[] { typeof(DynamicMethod), typeof(Type) }).GetILGenerator();
            il.Emit(OpCodes.Ldarg_0);
            il.Emit(OpCodes.Ldarg_1);
            il.Emit(OpCodes.Callvirt, typeof(DynamicMethod).GetMethod("CreateDelegate", new[] { typeof(Type) }));
            il.Emit(OpCodes.Ret);
            Type site = type.CreateType();
            kept.Add(site.GetMethod("Create").Invoke(null, new object[] { DefineEmptyMethod(site.Module), typeof(Action) }));
        }
        for (int i = 0; i < 500; i++) kept.Add(DefineEmptyMethod(typeof(Figures).Module).CreateDelegate(typeof(Action)));
        kept.RemoveRange(0, 250);
        GC.Collect();
    }

    public static void StartHotThreadsLate()
    {
        for (int i = 0; i < 220; i++) StartThread("idle", () => Thread.Sleep(Timeout.Infinite));
        StartThread("allocator", () => { for (int i = 0; i < 50000; i++) sink = new byte[968]; }).Join();
        var finished = new ManualResetEvent(false);
        StartThread("spinner", () => {
            for (long i = 0; i < 100000000; i++) Volatile.Read(ref sink);
            finished.Set();
            Thread.Sleep(Timeout.Infinite);
        });
        finished.WaitOne();
        for (int i = 0; i < 20; i++) StartThread("brief", () => { }).Join();
    }

    // Forces a collection while a background one is open, which then has to finish in the same pause.
    public static void CollectDuringBackgroundCollection()
    {
        for (int round = 0; round < 3; round++) {
            for (int majorCount = GC.CollectionCount(1); GC.CollectionCount(1) == majorCount;)
                kept.Add(new object[100]);
            GC.Collect();
        }
    }
}
