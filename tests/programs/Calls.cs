// Makes a known number of calls in each way that Mono can enter or leave a method. The argument names a scenario.
using System;
using System.Diagnostics;
using System.Reflection;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Runtime.Remoting.Messaging;
using System.Runtime.Remoting.Proxies;
using System.Threading;

namespace Shop {
    public class Cart {
        public int Contains (int item) => item & 1;
        public int Contains (string item) => item.Length;
        public int Total (int count) {
            int sum = 0;
            for (int i = 0; i < count; i++)
                sum += Contains (i);
            return sum;
        }
    }

    public class Cartridge {
        public static int Load () => 1;
    }

    public class Box<T> {
        public T Echo (T value) => value;
    }
}

public class Remote : MarshalByRefObject {
    public int Add (int value) => value + 1;
    public int Proxied () => 0;
}

class ConstantProxy : RealProxy {
    public ConstantProxy () : base (typeof (Remote)) {}
    public override IMessage Invoke (IMessage message) => new ReturnMessage (7, null, 0, null, (IMethodCallMessage) message);
}

[ComImport, Guid ("5c1f0a52-7d0e-4b36-9a51-0c2b6f3d8e11"), InterfaceType (ComInterfaceType.InterfaceIsIUnknown)]
public interface ICounter {
    [PreserveSig] int Next ();
}

public class Counter : ICounter {
    public int Next () => 1;
}

public static class Calls {
    [UnmanagedFunctionPointer (CallingConvention.Cdecl)]
    delegate int Comparer (IntPtr first, IntPtr second);
    delegate int ComMethod (IntPtr self);
    [DllImport ("libc")] static extern int getpid ();
    [DllImport ("libc")] static extern void qsort (int [] items, IntPtr count, IntPtr size, Comparer compare);

    static int comparisonCount;

    static int Compare (IntPtr first, IntPtr second) {
        comparisonCount++;
        return Marshal.ReadInt32 (first) - Marshal.ReadInt32 (second);
    }

    static int Fibonacci (int n) => n < 2 ? n : Fibonacci (n - 1) + Fibonacci (n - 2);
    static int Even (int n) => n == 0 ? 0 : Odd (n - 1) + 1;
    static int Odd (int n) => n == 0 ? 0 : Even (n - 1) + 1;
    static void Throw (int depth) {
        if (depth == 0)
            int.Parse ("not a number");
        try { Throw (depth - 1); } finally { CleanUp (); }
    }
    static void CleanUp () {}
    static void AfterCatch () {}
    static void Catch () {
        try { Throw (3); } catch (FormatException) {}
        AfterCatch ();
    }

    static void RunManaged () {
        var cart = new Shop.Cart ();
        cart.Total (1000);
        cart.Contains ("x");
        Shop.Cartridge.Load ();
        Fibonacci (15);
        Even (999);
        for (int i = 0; i < 10; i++) {
            Catch ();
            new Shop.Box<int> ().Echo (i);
            new Shop.Box<string> ().Echo ("");
            new Shop.Box<object> ().Echo (null);
        }
        GC.Collect ();
    }

    static void RunThreads () {
        for (int round = 0; round < 10; round++) {
            var threads = new Thread [4];
            for (int i = 0; i < threads.Length; i++)
                (threads [i] = new Thread (() => new Shop.Cart ().Total (25000))).Start ();
            foreach (var thread in threads)
                thread.Join ();
        }
    }

    static void RunInterop () {
        for (int i = 0; i < 500; i++)
            getpid ();
        var items = new int [100];
        for (int i = 0; i < items.Length; i++)
            items [i] = i * 37 % 100;
        qsort (items, (IntPtr) items.Length, (IntPtr) 4, Compare);
        Console.WriteLine ("comparisons=" + comparisonCount);
    }

    static void RunRemoting () {
        for (int round = 0; round < 3; round++) {
            var domain = AppDomain.CreateDomain ("remote");
            var remote = (Remote) domain.CreateInstanceAndUnwrap (typeof (Remote).Assembly.FullName, "Remote");
            for (int i = 0; i < 10; i++)
                remote.Add (i);
            AppDomain.Unload (domain);
        }
        var proxy = (Remote) new ConstantProxy ().GetTransparentProxy ();
        for (int i = 0; i < 7; i++)
            proxy.Proxied ();
    }

    static void RunCom () {
        IntPtr self = Marshal.GetComInterfaceForObject (new Counter (), typeof (ICounter));
        var next = Marshal.GetDelegateForFunctionPointer<ComMethod> (Marshal.ReadIntPtr (Marshal.ReadIntPtr (self), 3 * IntPtr.Size));
        for (int i = 0; i < 12; i++)
            next (self);
    }

    // C# has no tail calls: First (n) calls Second (n) with "tail.", and that calls itself with "tail." down to 0.
    static void RunTailCalls () {
        var type = AppDomain.CurrentDomain.DefineDynamicAssembly (new AssemblyName ("Tails"), AssemblyBuilderAccess.Run)
            .DefineDynamicModule ("Tails").DefineType ("Tails", TypeAttributes.Public);
        Func<string, MethodBuilder> define = name =>
            type.DefineMethod (name, MethodAttributes.Public | MethodAttributes.Static, typeof (int), new [] { typeof (int) });
        MethodBuilder first = define ("First"), second = define ("Second");
        foreach (var method in new [] { first, second }) {
            var il = method.GetILGenerator ();
            var recurse = il.DefineLabel ();
            il.Emit (OpCodes.Ldarg_0);
            il.Emit (OpCodes.Brtrue, recurse);
            il.Emit (OpCodes.Ldc_I4_0);
            il.Emit (OpCodes.Ret);
            il.MarkLabel (recurse);
            foreach (var code in new [] { OpCodes.Ldarg_0, OpCodes.Ldc_I4_1, OpCodes.Sub, OpCodes.Tailcall })
                il.Emit (code);
            il.Emit (OpCodes.Call, second);
            il.Emit (OpCodes.Ret);
        }
        type.CreateType ().GetMethod ("First").Invoke (null, new object [] { 100 });
        AfterCatch ();
    }

    static void Sleep (int milliseconds) => Thread.Sleep (milliseconds);
    static void Nest (int depth) {
        if (depth > 0)
            Nest (depth - 1);
        else
            Sleep (60);
    }

    static void RunTimed () {
        Sleep (10);
        var watch = Stopwatch.StartNew ();
        Nest (4);
        Console.WriteLine ("nest_ns=" + watch.Elapsed.Ticks * 100);
        Environment.Exit (0);
    }

    // Each path through these is a calling context of its own.
    static void Left (int depth) { if (depth > 0) { Middle (depth - 1); Right (depth - 1); } }
    static void Middle (int depth) { if (depth > 0) { Left (depth - 1); Right (depth - 1); } }
    static void Right (int depth) { if (depth > 0) { Left (depth - 1); Middle (depth - 1); } }

    public static void Main (string [] args) {
        switch (args [0]) {
        case "managed": RunManaged (); break;
        case "threads": RunThreads (); break;
        case "interop": RunInterop (); break;
        case "remoting": RunRemoting (); break;
        case "com": RunCom (); break;
        case "tail": RunTailCalls (); break;
        case "timed": RunTimed (); break;
        case "contexts": Left (19); new Shop.Cart ().Total (1000); break;
        }
    }
}
