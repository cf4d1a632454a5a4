// LiveSizes MODE: "kept" keeps 10 domains, 2,000 dynamic methods and 20 MB; "freed" creates the same and frees them.
// Both end with 10 MB of promoted objects that no major collection has seen.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Reflection.Emit;

static class LiveSizes
{
    static readonly List<object> kept = new List<object>();

    static void CompileInDomain()
    {
        Enumerable.Range(0, 100).Select(i => i * 0.5).OrderBy(d => -d).GroupBy(d => (int)d).ToList();
        AssemblyBuilder.DefineDynamicAssembly(new AssemblyName("Built"), AssemblyBuilderAccess.Run);
    }

    static void CreateObjects()
    {
        for (int i = 0; i < 2000; i++) {
            var method = new DynamicMethod("Generated", null, null);
            method.GetILGenerator().Emit(OpCodes.Ret);
            var action = (Action)method.CreateDelegate(typeof(Action));
            action();
            kept.Add(action);
        }
        kept.Add(new byte[20000000]);
    }

    static void Main(string[] arguments)
    {
        bool frees = arguments[0] == "freed";
        var creator = new System.Threading.Thread(CreateObjects); // whose stack then pins nothing
        creator.Start();
        creator.Join();
        if (frees)
            kept.Clear();
        for (int i = 0; i < 10; i++) {
            AppDomain domain = AppDomain.CreateDomain("scripts");
            domain.DoCallBack(CompileInDomain);
            if (frees)
                AppDomain.Unload(domain);
        }
        for (int i = 0; i < 2; i++) {
            GC.Collect();
            GC.GetTotalMemory(false); // waits for the sweep
            GC.Collect(0);
        }
        for (int i = 0; i < 10000; i++)
            kept.Add(new byte[1000]);
        GC.Collect(0);
    }
}
