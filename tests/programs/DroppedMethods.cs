// DroppedMethods KIND COUNT [THREADS]: creates, calls and drops COUNT dynamic methods, expression trees or callback
// delegates on each thread, then prints the resident memory. It throws if one of them returns a wrong result.
using System;
using System.IO;
using System.Linq;
using System.Linq.Expressions;
using System.Reflection.Emit;
using System.Runtime.InteropServices;
using System.Threading;

static class DroppedMethods
{
    const int BatchSize = 500;

    class Finalizable
    {
        ~Finalizable() { }
    }

    static int CallDynamicMethod(int value)
    {
        var method = new DynamicMethod("dropped", typeof(int), null);
        ILGenerator il = method.GetILGenerator();
        il.Emit(OpCodes.Ldc_I4, value);
        il.Emit(OpCodes.Ret);
        return ((Func<int>)method.CreateDelegate(typeof(Func<int>)))();
    }

    static int CallExpressionTree(int value) => Expression.Lambda<Func<int>>(Expression.Constant(value)).Compile()();

    delegate int Callback();

    static int CallCallback(int value)
    {
        Callback callback = () => value;
        Marshal.GetFunctionPointerForDelegate(callback);
        return callback();
    }

    // Mono frees dead methods only when the finalizer thread wakes.
    static void RunFinalizers()
    {
        new Finalizable();
        GC.Collect();
        GC.WaitForPendingFinalizers();
    }

    static void DropMethods(string kind, int count)
    {
        for (int i = 1; i <= count; i++) {
            int result = kind == "dynamic" ? CallDynamicMethod(i) : kind == "expression" ? CallExpressionTree(i) : CallCallback(i);
            if (result != i)
                throw new InvalidOperationException($"result is {result}; expected {i}");
            if (i % BatchSize == 0)
                RunFinalizers();
        }
    }

    static void Main(string[] args)
    {
        var threads = new Thread[args.Length > 2 ? int.Parse(args[2]) : 1];
        for (int i = 0; i < threads.Length; i++)
            (threads[i] = new Thread(() => DropMethods(args[0], int.Parse(args[1])))).Start();
        foreach (Thread thread in threads)
            thread.Join();
        RunFinalizers();
        string line = File.ReadLines("/proc/self/status").First(each => each.StartsWith("VmRSS:"));
        Console.WriteLine("rss_bytes=" + 1024 * long.Parse(line.Substring("VmRSS:".Length).Replace("kB", "")));
    }
}
