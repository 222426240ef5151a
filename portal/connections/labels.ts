export const credentials = {
  managedIdentity: { label: "Managed identity", hint: "One that is assigned to Countersign's app." },
  federated: {
    label: "Federated credential",
    hint: "An app registration, in any tenant, that trusts such an identity.",
  },
  clientSecret: { label: "Client secret in Key Vault" },
  certificate: { label: "Certificate in Key Vault" },
};

export const clouds = {
  public: { label: "Azure" },
  usGovernment: { label: "Azure Government" },
  china: { label: "Azure in China" },
  custom: { label: "Custom endpoints", hint: "Those in the deployment's settings." },
};
