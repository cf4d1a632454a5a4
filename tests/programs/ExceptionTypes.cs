// For each input line "FIRST_INDEX TYPE_COUNT REPEAT_COUNT", throws each exception type of that range REPEAT_COUNT times.
using System;
using System.Reflection;
using System.Reflection.Emit;

static class ExceptionTypes
{
    static readonly ModuleBuilder module = AppDomain.CurrentDomain
        .DefineDynamicAssembly(new AssemblyName("Faults"), AssemblyBuilderAccess.Run).DefineDynamicModule("Faults");

    static Exception CreateException(int index)
    {
        string name = "Shop.Fault" + index;
        Type type = module.GetType(name) ?? module.DefineType(name, TypeAttributes.Public, typeof(SecretException)).CreateType();
        return (Exception)Activator.CreateInstance(type);
    }

    static void Main()
    {
        for (string line; (line = Console.ReadLine()) != null; Console.WriteLine("ok")) {
            int[] numbers = Array.ConvertAll(line.Split(), int.Parse);
            for (int index = numbers[0]; index < numbers[0] + numbers[1]; index++)
                for (int repeat = 0; repeat < numbers[2]; repeat++)
                    try { throw CreateException(index); } catch (SecretException) { }
        }
    }
}

public class SecretException : Exception
{
    public SecretException() : base("secret") { }
}
